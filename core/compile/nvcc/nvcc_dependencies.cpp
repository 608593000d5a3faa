#include "core/compile/nvcc/nvcc_dependencies.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/nvcc/trace_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>

namespace kp {
namespace {

using trace::Action;

struct FileAccess : trace::Record {
    std::string path;
};

std::vector<FileAccess> parseTrace(std::string_view rest) {
    std::vector<FileAccess> accesses;
    while (rest.size() >= sizeof(trace::Record)) {
        const auto record = loadRaw<trace::Record>(rest.data());
        rest.remove_prefix(sizeof record);
        rest.remove_prefix(accesses.emplace_back(record, std::string(rest.substr(0, record.pathBytes))).path.size());
    }
    return accesses;
}

trace::Version versionNow(const std::string& path) {
    struct stat status {};
    ::stat(path.c_str(), &status);
    return trace::Version::of(status);
}

class TraceReader {
public:
    TraceReader(const CompileRequest& request, WorkFolder& folder, CompileOutput& output)
        : m_request(request), m_folder(folder), m_output(output), m_files(request.unsavedHeaders),
          m_accesses(parseTrace(folder.takeTrace())),
          m_libraryFolders(output.libraryFolders.begin(), output.libraryFolders.end()) {
        for (const Dependency& earlier : output.dependencies)
            m_recorded.insert(earlier.path);
        for (const FileAccess& access : m_accesses) {
            if (access.action == Action::Wrote)
                m_written.insert(access.path);
            else if (access.action == Action::Opened && access.path == folder.source())
                m_preprocessors.insert(access.process);
            else if (access.action == Action::Read && isOfPreprocessor(access))
                m_included.insert(access.version);
        }
    }

    void read(const Toolkit& toolkit, const fs::path& witness) {
        const auto isWitness = [&](const FileAccess& each) {
            return each.action != Action::Sought && each.path == witness.native();
        };
        if (std::ranges::none_of(m_accesses, isWitness))
            m_output.uncacheableBecause = "Kernelpad could not see which files nvcc read";
        nameToolkitFolder(toolkit);
        // The headers come first, in the order of their includes.
        std::ranges::stable_partition(m_accesses, [this](const FileAccess& each) { return isOfPreprocessor(each); });
        for (const FileAccess& access : m_accesses) {
            if (access.action == Action::ReadClock && isOfPreprocessor(access))
                m_output.uncacheableBecause = "the source uses __TIME__, __DATE__ or __TIMESTAMP__";
            else if (access.action <= Action::Opened && !m_written.contains(access.path))
                add(access);
        }
        m_output.libraryFolders.assign(m_libraryFolders.begin(), m_libraryFolders.end());
    }

private:
    bool isOfPreprocessor(const FileAccess& access) const { return m_preprocessors.contains(access.process); }
    bool isInWorkFolder(std::string_view path) const { return path.starts_with(m_folder.path().native()); }

    /// nvcc spells it in its own way.
    void nameToolkitFolder(const Toolkit& toolkit) {
        const auto header = std::ranges::find_if(m_accesses, [&](const FileAccess& each) {
            std::error_code absent;
            return each.path.ends_with("/cuda_runtime.h") && !toolkit.includeFolders.empty() &&
                   fs::equivalent(fs::path(each.path).parent_path(), toolkit.includeFolders.front(), absent);
        });
        if (header != m_accesses.end())
            m_folder.addAlias(fs::path(header->path).parent_path(), toolkit.includeFolders.front());
    }

    std::string realPathOf(const std::string& seen) const {
        std::string path = m_folder.withRealPaths(seen + '/');
        path.erase(std::max<std::size_t>(path.find_last_not_of('/') + 1, 1));
        return path;
    }

    /// One folder that is not there stands for the hundreds of headers that were sought in it.
    static std::string outermostAbsent(fs::path path) {
        while (path.has_relative_path() && versionNow(path.parent_path()).type == 0)
            path = path.parent_path();
        return path;
    }

    void add(const FileAccess& access) {
        const std::uint64_t type = access.version.type;
        if (type == S_IFDIR || access.path == m_folder.source())
            return;
        if ((type != 0 && type != S_IFREG) || access.path.starts_with("/proc/") || access.path.starts_with("/sys/")) {
            if (isOfPreprocessor(access) && access.action == Action::Opened && access.path != "/dev/urandom")
                m_output.uncacheableBecause = fmt::format("nvcc read {}, which is no ordinary file", access.path);
            return;
        }
        const bool isMirrored = isInWorkFolder(access.path);
        std::string path = realPathOf(access.path);
        // Later stages look for the source under the name that #line gave it, only to quote it.
        if (isInWorkFolder(path) || (path == m_request.sourcePath && !isOfPreprocessor(access)))
            return;
        if (!m_seen.insert(access.path).second)
            return;
        if (type == 0 && !isMirrored)
            path = outermostAbsent(path);
        const Dependency dependency = m_files.observe(path);
        // The text was hashed first, so if the file is still the one that nvcc found, that is what nvcc read.
        if (dependency.isAbsent() != (type == 0) || versionNow(access.path) != access.version)
            m_output.uncacheableBecause = headerWasSaved;
        if (!isMirrored && type != 0) {
            m_libraryFolders.insert(fs::path(path).parent_path());
            if (m_files.isUnsaved(path) && !SourceFiles().isUnchanged(dependency))
                throw badInput(
                    "Save {} first. nvcc reaches it by a path of its own, and so cannot be given the editor's text.",
                    path);
        }
        if (m_recorded.insert(path).second)
            m_output.dependencies.push_back(dependency);
        if (m_included.contains(access.version))
            m_output.includedFiles.push_back(path);
    }

    const CompileRequest& m_request;
    WorkFolder& m_folder;
    CompileOutput& m_output;
    SourceFiles m_files;
    std::vector<FileAccess> m_accesses;
    std::set<std::string> m_libraryFolders;
    std::set<int> m_preprocessors;
    std::set<trace::Version> m_included;
    std::unordered_set<std::string> m_written; ///< Such as temporary files, which are no input.
    std::unordered_set<std::string> m_seen;
    std::unordered_set<std::string> m_recorded;
};

} // namespace

void recordDependencies(const CompileRequest& request, const Toolkit& toolkit, WorkFolder& folder,
                        const fs::path& witness, CompileOutput& output) {
    TraceReader(request, folder, output).read(toolkit, witness);
}

} // namespace kp
