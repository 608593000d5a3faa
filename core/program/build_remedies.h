#pragma once

#include "core/compile/compiler.h"
#include "core/toolkit/toolkit.h"

#include <set>

namespace kp {

/// What a program's own build system would have added, or an older CUDA had. Each is learned from a build that failed.
class BuildRemedies {
public:
    /// Takes what the source asks for, although it would build without.
    void foresee(const CompileRequest& request);
    /// Takes what the log of a failure asks for. False where that is nothing new.
    bool learn(std::string_view log, const CompileRequest& request, const Toolkit& toolkit);

    bool linksSeparately() const { return m_linksSeparately; }
    /// Where the source needs more than the one that was asked for.
    const std::optional<Target>& target() const { return m_target; }
    const std::vector<fs::path>& includeFolders() const { return m_includeFolders; }
    /// The macros that turn on parts of resources/runtime/include/older_cuda.h.
    const std::set<std::string>& olderParts() const { return m_olderParts; }
    const std::vector<Diagnostic>& notes() const { return m_notes; }
    /// Where headers were sought.
    const std::vector<Dependency>& dependencies() const { return m_dependencies; }

private:
    void seekHeader(const Diagnostic& error, const CompileRequest& request, const Toolkit& toolkit);
    void note(const Diagnostic& cause, std::string message);

    bool m_linksSeparately = false;
    std::optional<Target> m_target;
    std::vector<fs::path> m_includeFolders;
    std::set<std::string> m_olderParts;
    std::vector<Diagnostic> m_notes;
    std::vector<Dependency> m_dependencies;
};

} // namespace kp
