#include "server/model/counted_runs.h"

namespace heatline {

bool shareBuild(const SymbolizedProfile& one, const SymbolizedProfile& other) {
  for (const ObjectId id : one.objects.ids())
    for (const Object& object : other.profile.objects)
      if (!one.objects[id].isSystem && !object.buildId.empty() &&
          object.buildId.matches(one.profile.objects[id].buildId))
        return true;
  return false;
}

}  // namespace heatline
