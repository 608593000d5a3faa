#include "core/cache/foreign/json.h"

#include "core/base/text.h"
#include "core/base/unicode.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace kp::foreign {
namespace {

/// Without recursion or the conversion of numbers, so that no nesting and no exponent can overflow.
template <typename Handler>
bool parseJson(rapidjson::MemoryStream& input, Handler handler) {
    constexpr unsigned flags =
        rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
    return !rapidjson::Reader().Parse<flags>(input, handler).IsError() && input.Tell() == input.size_;
}

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.
struct MemberCollector : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, MemberCollector> {
    bool Key(const char* text, unsigned length, bool /*isTemporary*/) {
        if (depth == 1)
            members->push_back({{text, length}});
        return true;
    }
    bool String(const char* text, unsigned length, bool /*isTemporary*/) { return add({text, length}); }
    bool Bool(bool value) { return add(value ? "true" : "false"); }
    bool Null() { return depth == 1 || add("null"); }
    bool StartObject() { return open(false); }
    bool StartArray() { return open(true); }
    bool EndObject(unsigned count) { return EndArray(count); }
    bool EndArray(unsigned /*count*/) {
        if (--depth == 1 && !isFlatList)
            members->back().text.assign(start, input->src_ + 1);
        return true;
    }

    bool open(bool isList) {
        isFlatList = ++depth == 2 && isList;
        start = depth == 2 ? input->src_ : start;
        return true;
    }

    bool add(std::string_view value) const {
        std::string& text = members->back().text;
        text.append(text.empty() ? "" : ", ").append(value);
        return true;
    }

    const rapidjson::MemoryStream* input; ///< It stands at a bracket while that is reported.
    std::vector<NamedContents>* members;
    const char* start = nullptr;
    int depth = 0;
    bool isFlatList = false;
};
// NOLINTEND(readability-identifier-naming)

} // namespace

bool isJsonObject(std::string_view text) {
    constexpr std::size_t mostBytes = 1U << 20U;
    rapidjson::MemoryStream input(text.data(), text.size());
    return text.size() <= mostBytes && trim(text).starts_with('{') && isUtf8(text) &&
           parseJson(input, rapidjson::BaseReaderHandler<>());
}

std::vector<NamedContents> readJsonMembers(std::string_view text) {
    rapidjson::MemoryStream input(text.data(), text.size());
    std::vector<NamedContents> members;
    parseJson(input, MemberCollector{{}, &input, &members});
    return members;
}

} // namespace kp::foreign
