#pragma once

#include "core/compile/compiler.h"
#include "core/source/scan/preprocessor.h"
#include "core/toolkit/toolkit.h"

namespace kp::adapt {

/// Finds headers where the compiler would, and then in the usual folders near the source, since a file that is opened
/// by itself comes without its build system's -I options. Notes every place that it looks at.
class HeaderSearch {
public:
    struct NearbyHeader {
        std::string name;
        fs::path folder;
    };

    HeaderSearch(const CompileRequest& request, const Toolkit& toolkit);

    /// Throws Error for a file that cannot be read as text.
    scan::FoundHeader find(const std::string& name, bool isQuoted, const std::string& includer);

    /// The file's text, or null. It becomes a dependency.
    const std::string* look(const fs::path& path);

    /// Makes a dependency of what is not read here.
    void dependOn(const std::string& path);

    /// The first header that was found in each folder that the user did not name.
    std::span<const NearbyHeader> nearbyHeaders() const { return m_nearbyHeaders; }
    std::vector<Dependency> dependencies();
    SourceFiles& files() { return m_files; }
    const Toolkit& toolkit() const { return m_toolkit; }

private:
    bool isInstalled(const std::string& name);
    std::vector<std::string> macrosOf(const fs::path& libraryHeader);
    std::optional<scan::FoundHeader> findOwn(std::span<const fs::path> folders, const std::string& name);
    std::optional<scan::FoundHeader> findNearby(const std::string& name);
    std::optional<scan::FoundHeader> findInCutlass(const std::string& name);

    const CompileRequest& m_request;
    const Toolkit& m_toolkit;
    SourceFiles m_files;
    std::vector<fs::path> m_folders;
    std::set<std::string> m_lookedAt;
    std::vector<NearbyHeader> m_nearbyHeaders;
};

/// The file's folder and a few above it, up to the first that anyone could have put a file in, such as /tmp.
std::vector<fs::path> trustedAncestors(const fs::path& file);

} // namespace kp::adapt
