#pragma once

#include "core/ptx/outline.h"
#include "core/sim/exec/instruction.h"
#include "core/sim/exec/program.h"

namespace kp::sim {

/// Gives each PTX location to a line of the user's: code that was inlined from a library belongs to its caller.
class SiteTable {
public:
    /// Without `userFiles`, every file counts as the user's.
    SiteTable(const ptx::Module& module, std::span<const std::string> userFiles);

    /// Nothing where no call on the way out is on a line of the user's.
    /// With `notesCaller`, each call of an inlined function has a site of its own.
    std::optional<Site> userSite(std::uint32_t location, bool notesCaller = false);
    /// The outermost place, whoever's it is.
    Site anySite(std::uint32_t location);
    bool isSpeculative(std::uint32_t location) const;

    void giveSitesTo(Program& program);

private:
    struct File {
        std::string path;
        bool isUsers = false;
        bool isSpeculative = false;
    };

    const File& fileOf(const ptx::Location& location) const;
    Site siteOf(const ptx::Location& location, Site caller = 0);

    const std::vector<ptx::Location>& m_locations;
    std::map<std::uint32_t, File> m_files;
    std::map<std::tuple<std::string, std::uint32_t, Site>, Site> m_known;
    std::vector<SourceLine> m_sites{1};
    std::vector<bool> m_isUsers{false};
    std::vector<Site> m_callers{0};
};

} // namespace kp::sim
