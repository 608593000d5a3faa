#include "core/project/toml_comments.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/source/text_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace kp {
namespace {

/// A table's header, or a key with its value, which may take several lines. toml++ keeps no comments to ask it for.
struct TomlStatement {
    std::string above;       ///< The comment lines and blank lines before it.
    std::string_view body;   ///< Empty for what follows the last.
    std::string within;      ///< The comments in the body, as lines.
    std::string_view beside; ///< The rest of its last line.
    std::string path;        ///< The same for one key in two texts, however it is spelled.
};

std::optional<toml::table> tableIn(std::string_view text) {
    constexpr std::ptrdiff_t mostDots = 10'000; // In a key, more would exhaust the stack.
    try {
        if (std::ranges::none_of(splitLines(text), [](auto line) { return std::ranges::count(line, '.') > mostDots; }))
            return toml::parse(text);
    } catch (const toml::parse_error&) { // NOLINT(bugprone-empty-catch): a broken file has comments too.
    }
    return std::nullopt;
}

std::size_t endOfTomlString(std::string_view text, std::size_t start) {
    const char mark = text[start];
    const std::string close(text.substr(start).starts_with(std::string(3, mark)) ? 3 : 1, mark);
    std::size_t at = start + close.size();
    while (at < text.size() && !text.substr(at).starts_with(close)) {
        if (text[at] == '\n' && close.size() == 1)
            return at;
        at += text[at] == '\\' && mark == '"' ? 2 : 1;
    }
    return std::min(close.size() == 1 ? at + 1 : text.find_first_not_of(mark, at), text.size());
}

std::string pathOfKey(std::string_view key) {
    const std::optional<toml::table> parsed = tableIn(fmt::format("{} = 0", key));
    std::string path;
    for (const toml::table* table = parsed ? &*parsed : nullptr; table != nullptr && !table->empty();
         table = table->cbegin()->second.as_table())
        (path += table->cbegin()->first.str()) += '\n';
    return path;
}

/// Takes the statement at the start of `text`, and gives the text of its key.
std::string_view takeStatement(std::string_view& text, TomlStatement& statement) {
    std::size_t keyEnd = npos;
    std::size_t at = 0;
    for (int depth = 0; at < text.size() && (depth > 0 || (text[at] != '\n' && text[at] != '#'));) {
        const char each = text[at];
        std::size_t next = at + 1;
        if (each == '"' || each == '\'') {
            next = endOfTomlString(text, at);
        } else if (each == '#') {
            next = std::min(text.find('\n', at), text.size());
            (statement.within += text.substr(at, next - at)) += '\n';
        }
        depth += (each == '[' || each == '{' ? 1 : 0) - (each == ']' || each == '}' ? 1 : 0);
        keyEnd = std::min(keyEnd, each == '=' || each == ']' ? at : npos);
        at = next;
    }
    const std::size_t lineEnd = std::min(text.find('\n', at), text.size());
    statement.body = text.substr(0, text.substr(0, at).find_last_not_of(" \t") + 1);
    statement.beside = text.substr(statement.body.size(), lineEnd - statement.body.size());
    text.remove_prefix(std::min(lineEnd + 1, text.size()));
    const std::string_view key = statement.body.substr(0, keyEnd);
    return key.substr(std::min(key.find_first_not_of(" \t["), key.size()));
}

std::vector<TomlStatement> statementsIn(std::string_view text) {
    std::vector<TomlStatement> statements(1);
    std::map<std::string, int> seen; // The tables of an array have the same keys.
    std::string table;
    while (!text.empty()) {
        TomlStatement& statement = statements.back();
        const std::string_view line = text.substr(0, text.find('\n'));
        if (trim(line).empty() || trim(line).starts_with('#')) {
            (statement.above += line) += '\n';
            text.remove_prefix(std::min(line.size() + 1, text.size()));
            continue;
        }
        const std::string key = pathOfKey(takeStatement(text, statement));
        const bool isHeader = trim(line).starts_with('[');
        table = isHeader ? key : table;
        const std::string path = isHeader ? key : table + key;
        statement.path = path + std::to_string(seen[path]++);
        statements.emplace_back();
    }
    return statements;
}

std::string mergeComments(std::string_view text, std::string_view formerText) {
    std::vector<TomlStatement> statements = statementsIn(text);
    std::map<std::string_view, TomlStatement*> byPath;
    for (TomlStatement& statement : statements)
        byPath[statement.path] = &statement;
    std::string homeless;
    for (const TomlStatement& former : statementsIn(formerText)) {
        const auto found = byPath.find(former.path);
        if (found == byPath.end()) {
            homeless += (contains(former.above, "#") ? former.above : "") + former.within;
            homeless += trim(former.beside).empty() ? "" : fmt::format("{}\n", trim(former.beside));
            continue;
        }
        TomlStatement& statement = *found->second;
        const bool isSame = tableIn(former.body) == tableIn(statement.body);
        const std::string above = std::exchange(homeless, {}) + former.above + (isSame ? "" : former.within);
        statement.above = above.starts_with('\n') ? above : statement.above + above;
        statement.body = isSame ? former.body : statement.body;
        statement.beside = former.beside;
    }
    std::string merged;
    for (const TomlStatement& each : statements)
        merged += fmt::format("{}{}{}{}", each.above, each.body, each.beside, each.body.empty() ? "" : "\n");
    return merged;
}

} // namespace

std::string keepingComments(const std::string& text, std::string formerBytes) {
    std::string merged = text;
    try {
        const TextFile former = decodeText(std::move(formerBytes), {});
        merged = mergeComments(text, replaceAll(former.text, "\r\n", "\n"));
        if (tableIn(merged) != tableIn(text)) // The former file was damaged.
            merged = text;
        if (contains(former.text, "\r\n"))
            merged = replaceAll(merged, "\n", "\r\n");
        return encodeText(merged, former.format);
    } catch (const Error&) { // It was no text, or its encoding lacks one of the characters.
        return merged;
    }
}

} // namespace kp
