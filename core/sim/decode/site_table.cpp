#include "core/sim/decode/site_table.h"

#include "core/base/text.h"

#include <algorithm>
#include <filesystem>

namespace kp::sim {
namespace {

std::string normalised(const std::string& path) {
    return std::filesystem::path(path).lexically_normal().string();
}

} // namespace

SiteTable::SiteTable(const ptx::Module& module, std::span<const std::string> userFiles)
    : m_locations(module.locations) {
    std::vector<std::string> users;
    std::transform(userFiles.begin(), userFiles.end(), std::back_inserter(users), normalised);
    std::sort(users.begin(), users.end());
    for (const auto& [number, name] : module.files) {
        File& file = m_files[number];
        file.path = normalised(name);
        const bool isListed = std::binary_search(users.begin(), users.end(), file.path);
        file.isUsers = users.empty() || isListed;
        file.isSpeculative = !isListed && (contains(file.path, "/cub/") || contains(file.path, "/cooperative_groups"));
    }
}

const SiteTable::File& SiteTable::fileOf(const ptx::Location& location) const {
    static const File unknown;
    const auto found = m_files.find(location.file);
    return found != m_files.end() ? found->second : unknown;
}

Site SiteTable::siteOf(const ptx::Location& location, Site caller) {
    const std::string& path = fileOf(location).path;
    if (path.empty() || location.line == 0)
        return 0;
    const auto [known, isNew] = m_known.try_emplace({path, location.line, caller}, static_cast<Site>(m_sites.size()));
    if (isNew) {
        m_sites.push_back({path, static_cast<int>(location.line)});
        m_isUsers.push_back(fileOf(location).isUsers);
        m_callers.push_back(caller);
    }
    return known->second;
}

std::optional<Site> SiteTable::userSite(std::uint32_t location, bool notesCaller) {
    for (std::optional at = location; at; at = m_locations[*at].inlinedAt) {
        const ptx::Location& own = m_locations[*at];
        if (own.line != 0 && fileOf(own).isUsers)
            return siteOf(own, notesCaller && own.inlinedAt ? userSite(*own.inlinedAt).value_or(0) : 0);
    }
    return std::nullopt;
}

Site SiteTable::anySite(std::uint32_t location) {
    while (m_locations[location].inlinedAt)
        location = *m_locations[location].inlinedAt;
    return siteOf(m_locations[location]);
}

void SiteTable::giveSitesTo(Program& program) {
    program.sites = std::move(m_sites);
    program.callers = std::move(m_callers);
    program.isUsersSite = std::move(m_isUsers);
}

bool SiteTable::isSpeculative(std::uint32_t location) const {
    for (std::optional at = location; at; at = m_locations[*at].inlinedAt) {
        if (fileOf(m_locations[*at]).isSpeculative)
            return true;
    }
    return false;
}

} // namespace kp::sim
