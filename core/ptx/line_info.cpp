#include "core/ptx/line_info.h"

#include "core/ptx/constant.h"

namespace kp::ptx {

bool LineInfo::take(Reader& reader) {
    if (reader.accept(".loc"))
        takeLocation(reader);
    else if (reader.accept(".file"))
        takeFile(reader);
    else
        return false;
    return true;
}

bool LineInfo::takeLeniently(Reader& reader) {
    try {
        return take(reader);
    } catch (const Error&) {
        return true;
    }
}

void LineInfo::startFunction() {
    m_latest.clear();
    current = 0;
}

LineInfo::Place LineInfo::takePlace(Reader& reader) {
    return {takeCount(reader, "a file number"), takeCount(reader, "a line number"),
            takeCount(reader, "a column number")};
}

void LineInfo::takeFile(Reader& reader) {
    const std::uint32_t index = takeCount(reader, "a file number");
    std::string path = reader.takeString();
    if (isString(reader.peek())) { // Clang gives the folder apart from the name.
        const std::string name = reader.takeString();
        path = path.empty() || name.starts_with('/') ? name : path + '/' + name;
    }
    files[index] = std::move(path);
    while (reader.accept(",")) // Its time and size.
        takeLiteral(reader);
}

/// `inlined_at` names only the nearest call. That call's own chain is the one that was last given for its place.
void LineInfo::takeLocation(Reader& reader) {
    const Place place = takePlace(reader);
    std::optional<std::uint32_t> inlinedAt;
    while (reader.accept(",")) {
        if (reader.accept("function_name")) {
            if (!reader.accept(".debug_str"))
                reader.takeName();
            takeOffset(reader);
            continue;
        }
        reader.expect("inlined_at");
        const Place call = takePlace(reader);
        const auto known = m_latest.find(call);
        inlinedAt = known == m_latest.end() ? add(reader, call, std::nullopt) : known->second;
    }
    current = add(reader, place, inlinedAt);
}

std::uint32_t LineInfo::add(Reader& reader, const Place& place, std::optional<std::uint32_t> inlinedAt) {
    reader.countItem();
    locations.push_back({place[0], place[1], place[2], inlinedAt});
    return m_latest[place] = static_cast<std::uint32_t>(locations.size() - 1);
}

} // namespace kp::ptx
