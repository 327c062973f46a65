#include "resolver/binary/probed_sites.h"

#include <set>

namespace heatline {

std::vector<const dwarf::Site*> probedSitesOf(const ProbeName& name, const Binary& binary, Tasks& tasks) {
  std::vector<const dwarf::Site*> sites;
  if (binary.dwarf() == nullptr) return sites;
  // A printed command's stem may be longer.
  const std::string stem = ProbeName::stemOf(name.stem);
  std::set<std::string> fileNames;
  dwarf::Reader& reader = binary.dwarf()->reader(0);
  for (const dwarf::Unit& unit : binary.dwarf()->units())
    if (const auto root = unit.root(reader))
      for (const dwarf::FileEntry& file : reader.filesOf(root->cu))
        if (ProbeName::stemOf(ProbeName::stemOf(file.name)) == stem)
          fileNames.emplace(file.name.substr(file.name.rfind('/') + 1));

  for (const std::string& fileName : fileNames)
    for (const dwarf::Site& site : binary.sitesInFilesNamed(fileName, tasks))
      if (site.line >= name.firstLine && site.line <= name.lastLine &&
          dwarf::hasBaseName(site.file, fileName))
        sites.push_back(&site);
  std::ranges::stable_sort(sites, {}, &dwarf::Site::address);
  return sites;
}

}  // namespace heatline
