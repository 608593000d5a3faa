#include "core/project/form/open_values.h"

#include "core/base/text.h"

#include <algorithm>

namespace kp {
namespace {

/// Splits at the separators that stand outside all brackets, the angled ones of `Pair<int, 2>` included.
std::vector<std::string> splitOutsideBrackets(std::string_view text, char separator) {
    std::vector<std::string> parts(1);
    int round = 0;
    int angled = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char each = text[at];
        if (each == separator && round == 0 && angled == 0) {
            parts.emplace_back();
            continue;
        }
        parts.back() += each;
        round += static_cast<int>(each == '(' || each == '{') - static_cast<int>(each == ')' || each == '}');
        if (text.substr(at).starts_with("<<"))
            parts.back() += text[++at];
        else if (round == 0)
            angled = std::max(0, angled + static_cast<int>(each == '<') - static_cast<int>(each == '>'));
    }
    for (std::string& part : parts)
        part = std::string(trim(part));
    return parts;
}

OpenValue parseParameter(std::string_view written, std::size_t index) {
    const std::vector<std::string> sides = splitOutsideBrackets(written, '=');
    const std::string declared(trim(replaceAll(sides.front(), "...", " ")));
    std::size_t start = declared.size();
    while (start > 0 && isIdentifierCharacter(declared[start - 1]))
        --start;
    const bool isNamed = start > 0 && start < declared.size() && declared[start - 1] != ':';
    return {.name = isNamed ? declared.substr(start) : fmt::format("parameter {}", index + 1),
            .kind = isNamed ? std::string(trim(declared.substr(0, start))) : declared,
            .fallback = std::string(trim(join(std::span(sides).subspan(1), "="))),
            .isPack = contains(sides.front(), "...")};
}

/// A default may name earlier parameters, which mean nothing where the instance is spelled out.
std::string withEarlierValues(std::string_view fallback, std::span<const OpenValue> values,
                              std::span<const std::string> earlier) {
    std::string result;
    while (!fallback.empty()) {
        const auto length =
            std::find_if_not(fallback.begin(), fallback.end(), isIdentifierCharacter) - fallback.begin();
        std::string word(fallback.substr(0, std::max<std::size_t>(1, static_cast<std::size_t>(length))));
        fallback.remove_prefix(word.size());
        for (std::size_t index = 0; index < earlier.size(); ++index) {
            if (values[index].name != word)
                continue;
            const bool isType = values[index].kind.ends_with("typename") || values[index].kind.ends_with("class");
            word = isType || parseUnsigned(earlier[index]) ? earlier[index] : '(' + earlier[index] + ')';
            break;
        }
        result += word;
    }
    return result;
}

std::string instanceFor(const OpenField& field, std::span<const std::string> texts) {
    const std::vector<OpenValue> values = valuesAskedBy(field);
    while (!texts.empty() && texts.back().empty())
        texts = texts.first(texts.size() - 1);
    std::vector<std::string> arguments;
    arguments.reserve(texts.size());
    for (const std::string& text : texts)
        arguments.push_back(text.empty() ? withEarlierValues(values[arguments.size()].fallback, values, arguments)
                                         : text);
    return fmt::format("{}<{}>", field.name, join(arguments, ", "));
}

template <typename Instances>
auto findInstance(Instances& instances, const OpenField& field) {
    return std::find_if(instances.begin(), instances.end(), [&](const std::string& each) {
        return withoutSpaces(each).starts_with(withoutSpaces(field.name) + '<') && each.ends_with('>');
    });
}

void storeInstance(Project& project, const OpenField& field, std::span<const std::string> texts) {
    std::vector<std::string>& instances = project.build.instances;
    const auto former = findInstance(instances, field);
    if (suffices(field, texts)) {
        project.kernel = instanceFor(field, texts);
        (former != instances.end() ? *former : instances.emplace_back()) = project.kernel;
    } else if (former != instances.end()) {
        if (project.kernel == *former)
            project.kernel.clear();
        instances.erase(former);
    }
}

} // namespace

std::vector<OpenValue> valuesAskedBy(const OpenField& field) {
    if (field.kind == OpenFieldKind::Macro)
        return {{.name = field.name, .kind = "macro"}};
    std::vector<OpenValue> values;
    values.reserve(field.parameters.size());
    for (const std::string& parameter : field.parameters)
        values.push_back(parseParameter(parameter, values.size()));
    return values;
}

std::optional<std::vector<std::string>> storedTexts(const Project& project, const OpenField& field) {
    if (field.kind == OpenFieldKind::Macro) {
        for (const Define& define : project.build.defines) {
            if (define.name == field.name)
                return std::vector{define.value.value_or("1")};
        }
        return std::nullopt;
    }
    const auto instance = findInstance(project.build.instances, field);
    if (instance == project.build.instances.end())
        return std::nullopt;
    const std::size_t start = instance->find('<') + 1;
    std::vector<std::string> texts = splitOutsideBrackets(instance->substr(start, instance->size() - start - 1), ',');
    const std::size_t count = field.parameters.size();
    if (count > 0 && texts.size() > count) // The last is a pack.
        texts[count - 1] = join(std::span(texts).subspan(count - 1), ", ");
    texts.resize(count);
    return texts;
}

bool suffices(const OpenField& field, std::span<const std::string> texts) {
    const std::vector<OpenValue> values = valuesAskedBy(field);
    return std::equal(
        values.begin(), values.end(), texts.begin(), texts.end(),
        [](const OpenValue& value, const std::string& text) { return !value.isNeeded() || !text.empty(); });
}

void storeTexts(Project& project, const OpenField& field, std::span<const std::string> texts) {
    if (field.kind == OpenFieldKind::TemplateArguments)
        return storeInstance(project, field, texts);
    std::vector<Define>& defines = project.build.defines;
    const auto former =
        std::find_if(defines.begin(), defines.end(), [&](const Define& each) { return each.name == field.name; });
    if (suffices(field, texts))
        (former != defines.end() ? *former : defines.emplace_back()) = Define{field.name, texts.front()};
    else if (former != defines.end())
        defines.erase(former);
}

} // namespace kp
