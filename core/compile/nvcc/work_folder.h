#pragma once

#include "core/base/tool_run.h"
#include "core/compile/build.h"

namespace kp {

/// A private folder in which nvcc sees the request's files, since it can read nothing from memory.
///
/// It holds a mirror of the file system: unsaved texts are real files there, the folders above them are real folders,
/// and all else is a link to the original. nvcc reaches the mirror by plain names of our own, because it hands paths
/// to a shell unescaped.
class WorkFolder {
public:
    /// Throws Error.
    explicit WorkFolder(const CompileRequest& request);
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;
    ~WorkFolder();

    const fs::path& path() const { return m_path; }
    /// What nvcc is given. It only includes source(), since nvcc resolves the links in this one path.
    fs::path input() const { return m_path / "input.cu"; }
    fs::path source() const;
    std::vector<std::string> includeOptions() const;

    /// Runs nvcc, and adds to the trace the files that its programs open or seek. Throws as runTool() does.
    ToolResult run(const std::vector<std::string>& command, const std::stop_token& stop) const;
    /// The trace::Records since the last call. Empty where any was lost.
    std::string takeTrace();

    /// Has withRealPaths() replace one more folder.
    void addAlias(const std::string& seen, const std::string& real);
    /// Puts the user's paths in place of ours.
    std::string withRealPaths(std::string text, bool areQuoted = false) const;
    const std::vector<FolderAlias>& aliases() const { return m_aliases; }

private:
    void fill(const CompileRequest& request);
    fs::path traceFile() const { return m_path / "trace"; }
    fs::path tracerFile() const { return m_path / "tracer.so"; }
    fs::path mirrorOf(const fs::path& folder) const;
    void linkFolder(const std::string& name, const fs::path& folder);

    fs::path m_path;
    fs::path m_workingFolder;
    std::size_t m_includeCount = 0;
    std::vector<FolderAlias> m_aliases;
};

/// `areQuoted` where the paths stand in strings of PTX.
std::string withRealPaths(std::string text, std::span<const FolderAlias> aliases, bool areQuoted = false);

} // namespace kp
