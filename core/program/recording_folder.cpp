#include "core/program/recording_folder.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace kp {
namespace {

/// Even by a link that leads nowhere.
bool isPathTaken(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

} // namespace

RecordingFolder::RecordingFolder(const fs::path& folder, const std::string& name) {
    const fs::path whole = absolutePath(folder / "x").parent_path();
    fs::path stem = whole / name;
    for (int number = 2; isPathTaken(stem) || isPathTaken(stem.string() + ".kpad"); ++number)
        stem = whole / fmt::format("{}-{}", name, number);
    m_projectFile = stem.string() + ".kpad";
    m_contents = listFolder(whole).empty() ? whole : stem;
    makeFolder(m_contents);
}

void RecordingFolder::makeFolder(const fs::path& folder) {
    std::error_code failure;
    if (fs::is_directory(folder, failure))
        return;
    makeFolder(folder.parent_path());
    if (!fs::create_directory(folder, failure))
        throw badInput("Cannot make the folder {}: {}.", folder.string(), failure ? failure.message() : "It exists");
    m_made.push_back(folder);
}

const fs::path& RecordingFolder::claim(const fs::path& file) {
    if (isPathTaken(file))
        throw badInput("{} exists, and will not be overwritten.", file.string());
    makeFolder(file.parent_path());
    return m_made.emplace_back(file);
}

void RecordingFolder::removeSince(std::size_t mark) {
    // A folder in which someone else has put a file stays.
    for (std::error_code ignored; m_made.size() > mark; m_made.pop_back())
        fs::remove(m_made.back(), ignored);
}

std::string plainNameOf(std::string_view text) {
    constexpr std::size_t longest = 64;
    std::string name;
    for (const char each : text.substr(0, longest)) {
        if (isIdentifierCharacter(each) && static_cast<unsigned char>(each) < 0x80 && each != '$')
            name += each;
        else if (!name.empty() && !name.ends_with('_'))
            name += '_';
    }
    name.erase(name.find_last_not_of('_') + 1);
    return name.empty() || isDigit(name.front()) ? "unnamed" + name : name;
}

} // namespace kp
