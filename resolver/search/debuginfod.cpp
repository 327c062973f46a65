#include "resolver/search/debuginfod.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "resolver/support/descriptor.h"
#include "resolver/support/error.h"
#include "resolver/support/files.h"

namespace heatline {
namespace {

/// libdebuginfod, loaded on first use: it brings curl and TLS with it, which would slow every start.
struct DebuginfodLibrary {
  struct Client;
  using Find = int(Client*, const unsigned char* id, int length, char** path);

  template <class Function>
  Function* function(const char* name) {
    void* const found = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (found == nullptr) throw Error("libdebuginfod.so.1 is not installed");
    return reinterpret_cast<Function*>(found);
  }

  void* handle = dlopen("libdebuginfod.so.1", RTLD_NOW);
  Client* (*begin)() = function<Client*()>("debuginfod_begin");
  void (*end)(Client*) = function<void(Client*)>("debuginfod_end");
  Find* findExecutable = function<Find>("debuginfod_find_executable");
  Find* findDebugInfo = function<Find>("debuginfod_find_debuginfo");
  void (*onProgress)(Client*, int (*)(Client*, long, long)) =
      function<void(Client*, int (*)(Client*, long, long))>("debuginfod_set_progressfn");
};

struct Download {
  const Job& job;
  std::string_view name;
};
thread_local const Download* runningDownload = nullptr;

int followDownload(DebuginfodLibrary::Client* /*client*/, long received, long size) noexcept {
  const auto& [job, name] = *runningDownload;
  if (size > 0)
    job.report(fmt::format("downloading {}", name), std::nullopt,
               fmt::format("{} of {} kB", received / 1000, size / 1000));
  else
    job.report(fmt::format("asking debuginfod for {}", name));
  return job.stop.stop_requested() ? 1 : 0;
}

std::string environmentValue(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::filesystem::path debuginfodCachePath(const BuildId& id, Artifact artifact) {
  namespace fs = std::filesystem;
  const fs::path home = environmentValue("HOME"), caches = environmentValue("XDG_CACHE_HOME");
  fs::path cache = environmentValue("DEBUGINFOD_CACHE_PATH");
  if (std::error_code ignored; cache.empty() && fs::exists(home / ".debuginfod_client_cache", ignored))
    cache = home / ".debuginfod_client_cache";
  if (cache.empty()) cache = (caches.empty() ? home / ".cache" : caches) / "debuginfod_client";
  return cache / id.hex() / (artifact == Artifact::Executable ? "executable" : "debuginfo");
}

std::filesystem::path downloadFromDebuginfod(const BuildId& id, Artifact artifact, std::string_view name,
                                             const Job& job) {
  if (environmentValue("DEBUGINFOD_URLS").empty()) throw Error("DEBUGINFOD_URLS names no server");
  static const DebuginfodLibrary library;
  const std::unique_ptr<DebuginfodLibrary::Client, decltype(library.end)> client(library.begin(),
                                                                                 library.end);
  if (!client) throw Error("libdebuginfod does not start");
  library.onProgress(client.get(), followDownload);

  const Download download{job, name};
  runningDownload = &download;
  const auto find = artifact == Artifact::Executable ? library.findExecutable : library.findDebugInfo;
  const int result = find(client.get(), reinterpret_cast<const unsigned char*>(id.hex().c_str()), 0, nullptr);
  runningDownload = nullptr;
  const Descriptor file(result);

  const std::filesystem::path cached = debuginfodCachePath(id, artifact);
  // Most libdebuginfod versions cache a cancelled download as a miss, which is an empty file. Remove it.
  if (const auto miss = identityOf(cached); job.stop.stop_requested() && miss && miss->size == 0)
    unlink(cached.c_str());
  throwIfStopped(job.stop);
  if (result < 0 && result != -ENOENT) throw Error("{}", std::strerror(-result));
  return file ? cached : std::filesystem::path();
}

}  // namespace heatline
