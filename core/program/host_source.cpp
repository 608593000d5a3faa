#include "core/program/host_source.h"

#include "core/base/text.h"
#include "core/compile/nvcc/work_folder.h"

namespace kp {
namespace {

/// The token that ends the argument or the bracket in which `start` stands.
std::size_t endOfArgument(std::span<const Token> tokens, std::size_t start, bool stopsAtComma) {
    int depth = 0;
    for (std::size_t index = start; index < tokens.size(); ++index) {
        const std::string_view text = tokens[index].text;
        depth += isAmong(text, {"(", "[", "{"}) ? 1 : (isAmong(text, {")", "]", "}"}) ? -1 : 0);
        if (depth < 0 || (depth == 0 && stopsAtComma && text == ","))
            return index;
    }
    return tokens.size();
}

/// `argument` is `(void**)&d_a`, `reinterpret_cast<void**>(&m.data)` or the like.
std::string takenAddressIn(std::span<const Token> argument) {
    const auto sign = std::ranges::find(argument, "&", &Token::text);
    if (sign == argument.end())
        return {};
    std::span<const Token> name(sign + 1, argument.end());
    name = name.subspan(!name.empty() && name.front().text == "(" ? 1 : 0);
    std::string text;
    for (const Token& token : name.first(endOfArgument(name, 0, true)))
        text += token.text;
    return text;
}

bool startsStatement(std::span<const Token> tokens, std::size_t index) {
    const Token& before = tokens[index - 1];
    const bool isCastToVoid = before.text == ")" && index >= 2 && tokens[index - 2].text == "void";
    return before.kind == TokenKind::Directive || (isAmong(before.text, {";", "{", "}", ")", "else"}) && !isCastToVoid);
}

} // namespace

HostSource::HostSource(const fs::path& executable, const Build& build, const ProgramSources& sources)
    : m_lines(executable), m_aliases(build.host.value().aliases),
      m_userFiles(sources.files.begin(), sources.files.end()), m_files(sources.unsavedFiles) {
    m_userFiles.insert(m_userFiles.end(), build.headers.begin(), build.headers.end());
}

const std::optional<SourceLine>& HostSource::userLineAt(std::uint64_t returnAddress) {
    const auto [known, isNew] = m_knownLines.try_emplace(returnAddress);
    for (SourceLine& place : isNew ? m_lines.linesAt(returnAddress - 1) : std::vector<SourceLine>()) {
        place.file = absolutePath(withRealPaths(std::move(place.file), m_aliases));
        if (!known->second && std::ranges::count(m_userFiles, place.file) > 0)
            known->second = std::move(place);
    }
    return known->second;
}

SourceLine HostSource::callerOf(const runtime::Callers& callers) {
    for (const std::uint64_t returnAddress : callers) {
        if (returnAddress == 0)
            break;
        if (const auto& place = userLineAt(returnAddress))
            return *place;
    }
    return {};
}

const HostSource::TokenizedFile& HostSource::tokensOf(const std::string& file) {
    const auto [known, isNew] = m_tokenized.try_emplace(file);
    const std::string* text = isNew && !file.empty() ? m_files.text(file) : nullptr;
    if (text != nullptr) {
        known->second.tokens = tokenize(*text);
        const char* counted = text->data();
        int line = 1;
        for (const Token& token : known->second.tokens) {
            line += static_cast<int>(std::count(std::exchange(counted, token.text.data()), token.text.data(), '\n'));
            known->second.lines.push_back(line);
        }
    }
    return known->second;
}

std::string HostSource::pointerAllocatedOn(const SourceLine& place) {
    const auto& [tokens, lines] = tokensOf(place.file);
    std::vector<std::string> names;
    bool isStraight = true;
    auto index = static_cast<std::size_t>(std::ranges::lower_bound(lines, place.line) - lines.begin());
    for (; index + 2 < tokens.size() && lines[index] == place.line; ++index) {
        isStraight =
            isStraight && !isAmong(tokens[index].text, {"if", "else", "for", "while", "case", "?", "||", "&&"});
        if (tokens[index].text.starts_with("cudaMalloc") || tokens[index].text == "cudaHostAlloc") {
            const std::span<const Token> rest = std::span(tokens).subspan(index + 2);
            names.push_back(takenAddressIn(rest.first(endOfArgument(rest, 0, true))));
        }
    }
    if (names.empty() || (names.size() > 1 && !isStraight))
        return {};
    return names[m_allocationCounts[{place.file, place.line}]++ % names.size()];
}

bool HostSource::discardsResult(const SourceLine& place, std::string_view function) {
    const auto& [tokens, lines] = tokensOf(place.file);
    bool isCalled = false;
    auto index = static_cast<std::size_t>(std::ranges::lower_bound(lines, place.line) - lines.begin());
    for (; index + 2 < tokens.size() && lines[index] == place.line; ++index) {
        if (tokens[index].text != function || index == 0)
            continue;
        const std::size_t next = endOfArgument(tokens, index + 2, false) + 1;
        if (!startsStatement(tokens, index) || next >= tokens.size() || tokens[next].text != ";")
            return false;
        isCalled = true;
    }
    return isCalled;
}

} // namespace kp
