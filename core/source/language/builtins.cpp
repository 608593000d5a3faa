#include "core/source/language/builtins.h"

#include "core/source/language/builtin_table.h"

#include <fmt/format.h>

namespace kp::language {

const char* const languageWords =
    "alignas alignof asm auto break case catch class concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do dynamic_cast else enum explicit extern false final for friend goto if inline mutable "
    "namespace new noexcept nullptr operator override private protected public register reinterpret_cast requires "
    "return sizeof static static_assert static_cast struct switch template this throw true try typedef typename union "
    "using virtual volatile while";

void BuiltinTable::begin(const std::string& scope, const std::string& header) {
    m_sets.push_back({scope, header, {}});
}

void BuiltinTable::add(NameKind kind, const std::string& signature, const std::string& help) {
    std::string_view head = std::string_view(signature).substr(0, signature.find('('));
    const auto takeLastWord = [&head] {
        const std::size_t start = head.rfind(' ') + 1;
        const std::string_view word = head.substr(start);
        head = head.substr(0, std::max<std::size_t>(start, 1) - 1);
        return replaceAll(word.substr(0, word.find('<')), "*", "");
    };
    BuiltinSet& set = m_sets.back();
    const bool namesHeader = !set.header.empty() && set.scope.empty();
    set.names.push_back({.kind = kind,
                         .text = takeLastWord(),
                         .signature = signature,
                         .type = takeLastWord(),
                         .help = namesHeader ? fmt::format("{} From <{}>.", help, set.header) : help});
}

void BuiltinTable::add(NameKind kind, std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries)
        add(kind, entry.signature, entry.help);
}

void BuiltinTable::addVariants(std::initializer_list<Entry> variants, std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
        for (const Entry& variant : variants) {
            add(NameKind::DeviceFunction, replaceAll(entry.signature, "$", variant.signature),
                replaceAll(entry.help, "$", variant.help));
        }
    }
}

const std::vector<BuiltinSet>& builtins() {
    static const std::vector<BuiltinSet> sets = [] {
        BuiltinTable table;
        addDeviceBuiltins(table);
        addMathBuiltins(table);
        addLibraryBuiltins(table);
        return table.take();
    }();
    return sets;
}

const std::vector<Name>& keywords() {
    static const std::vector<Name> names = [] {
        const std::string words =
            fmt::format("{} void bool char short int long signed unsigned float double", languageWords);
        std::vector<Name> all;
        for (const scan::Lexeme& word : scan::lex(words))
            all.push_back({.kind = NameKind::Keyword, .text = std::string(word.text)});
        return all;
    }();
    return names;
}

} // namespace kp::language
