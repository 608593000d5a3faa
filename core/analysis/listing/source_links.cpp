#include "core/analysis/listing/source_links.h"

#include <algorithm>
#include <set>

namespace kp {

SourceLinks::SourceLinks(std::shared_ptr<const Listing> listing, const Build& build) : m_listing(std::move(listing)) {
    std::set<fs::path> usersFiles{build.sourcePath.lexically_normal()};
    for (const fs::path& header : build.headers)
        usersFiles.insert(header.lexically_normal());
    for (const std::string& name : m_listing->files) {
        m_paths.push_back((build.sourcePath.parent_path() / name).lexically_normal());
        m_isUsers.push_back(usersFiles.contains(m_paths.back()));
    }
}

std::vector<int> SourceLinks::linesIn(const fs::path& file) const {
    const std::vector<bool> isWanted = filesNamed(file);
    std::vector<int> lines(m_listing->frames.size());
    for (std::size_t index = 1; index < lines.size(); ++index) {
        const SourceFrame& frame = m_listing->frames[index];
        lines[index] = isWanted[frame.file] ? frame.line : lines[frame.caller];
    }
    return lines;
}

std::vector<bool> SourceLinks::framesAt(const FileLine& place) const {
    const std::vector<bool> isWanted = filesNamed(place.file);
    std::vector<bool> isAt(m_listing->frames.size());
    for (std::size_t index = 1; index < isAt.size(); ++index) {
        const SourceFrame& frame = m_listing->frames[index];
        isAt[index] = (isWanted[frame.file] && frame.line == place.line) || isAt[frame.caller];
    }
    return isAt;
}

FileLine SourceLinks::usersLine(std::uint32_t frame) const {
    for (; frame != 0; frame = m_listing->frames[frame].caller) {
        if (const SourceFrame& each = m_listing->frames[frame]; m_isUsers[each.file])
            return {m_paths[each.file], each.line};
    }
    return {};
}

std::vector<FileLine> SourceLinks::chainOf(std::uint32_t frame) const {
    std::vector<FileLine> chain;
    for (; frame != 0; frame = m_listing->frames[frame].caller)
        chain.push_back({m_paths[m_listing->frames[frame].file], m_listing->frames[frame].line});
    return chain;
}

fs::path SourceLinks::firstFile() const {
    const std::vector<ListingLine>& lines = m_listing->lines;
    const auto first =
        std::find_if(lines.begin(), lines.end(), [](const ListingLine& line) { return line.frame != 0; });
    return first != lines.end() ? chainOf(first->frame).back().file : fs::path();
}

std::vector<bool> SourceLinks::filesNamed(const fs::path& file) const {
    std::vector<bool> isNamed(m_paths.size());
    std::transform(m_paths.begin(), m_paths.end(), isNamed.begin(),
                   [&](const fs::path& path) { return path.native() == file.native(); });
    return isNamed;
}

} // namespace kp
