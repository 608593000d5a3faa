#include "core/program/confine/worker_confinement.h"

#include "core/base/this_process.h"
#include "core/program/confine/call_filter.h"
#include "core/program/confine/file_access.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <climits>

namespace kp {
namespace {

/// It has the libraries that NVRTC needs, and the converters of text encodings.
fs::path cLibraryFolder() {
    std::array<char, PATH_MAX> folder{};
    const std::unique_ptr<void, int (*)(void*)> library(::dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), ::dlclose);
    return library && ::dlinfo(library.get(), RTLD_DI_ORIGIN, folder.data()) == 0 ? folder.data() : "";
}

std::vector<FileGrant> nvrtcGrants(const Toolkit& toolkit) {
    std::vector<FileGrant> grants{{"/etc/ld.so.cache"},      {"/etc/localtime"},      {cLibraryFolder()},
                                  {toolkit.nvrtc},           {toolkit.nvrtcBuiltins}, {toolkit.nvrtc.parent_path()},
                                  {toolkit.root / "targets"}};
    for (const fs::path& folder : toolkit.includeFolders)
        grants.push_back({folder});
    return grants;
}

void addNvccGrants(const Toolkit& toolkit, const fs::path& folder, std::vector<FileGrant>& grants) {
    // Not all of a prefix such as /usr, where people keep other things too.
    const fs::path ownPrefix = toolkit.nvcc.value_or("").parent_path().parent_path();
    for (const fs::path& prefix : {fs::path("/"), fs::path("/usr"), fs::path("/usr/local"), toolkit.root, ownPrefix}) {
        for (const char* part :
             {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "x86_64-conda-linux-gnu"})
            grants.push_back({"/" / prefix / part, FileRight::Run});
    }
    // nvcc sees the user's folders through links to what they hold.
    grants.insert(grants.end(), {{"/", FileRight::List},
                                 {"/dev/null", FileRight::Device},
                                 {folder, FileRight::Scratch},
                                 {folder, FileRight::Links}});
}

} // namespace

Environment withConfinedWorkers(Environment environment, const CompilerRights& rights) {
    std::vector<std::string>& command = environment.workerCommand;
    command.emplace_back("--confined");
    for (const fs::path& path : rights.readable)
        command.push_back("--read=" + path.string());
    if (!rights.nvccFolder.empty())
        command.push_back("--nvcc-folder=" + rights.nvccFolder.string());
    return environment;
}

void confineWorker(WorkerRole role, const Toolkit& toolkit, const CompilerRights& rights) {
    std::vector<FileGrant> grants{{"/sys/fs/cgroup/memory.max"}};
    if (role == WorkerRole::Compile) {
        grants = nvrtcGrants(toolkit);
        for (const fs::path& path : rights.readable)
            grants.push_back({path});
    }
    if (role == WorkerRole::Compile && !rights.nvccFolder.empty()) {
        addNvccGrants(toolkit, rights.nvccFolder, grants);
        setEnvironmentVariable("TMPDIR", rights.nvccFolder);
    }
    refuseSockets();
    restrictFilesTo(grants);
}

} // namespace kp
