#include "core/compile/diagnostics.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/binary/demangle.h"
#include "core/source/text_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {
namespace {

constexpr std::string_view excerptIndent = "  ";
constexpr std::size_t longestExcerpt = 400;

int toLineNumber(std::string_view digits) {
    return static_cast<int>(std::min<std::uint64_t>(parseUnsigned(digits).value_or(0), INT32_MAX));
}

/// Reads "error: text", "warning #177-D: text", "catastrophic error: text" and the like.
std::optional<Diagnostic> parseSeverityAndText(std::string_view text) {
    const auto colon = text.find(':');
    const std::string label = toLower(trim(text.substr(0, std::min(colon, text.find('#')))));
    if (colon == npos || label.size() > 24)
        return std::nullopt;
    Diagnostic diagnostic{.message = std::string(trim(text.substr(colon + 1)))};
    if (label.ends_with("warning"))
        diagnostic.severity = Severity::Warning;
    else if (label == "remark" || label == "note")
        diagnostic.severity = Severity::Note;
    else if (!label.ends_with("error") && label != "fatal")
        return std::nullopt;
    return diagnostic;
}

/// "FILE(LINE): ...", where FILE may have parentheses of its own.
std::optional<Diagnostic> parseLocated(std::string_view line) {
    for (auto end = line.find("): "); end != npos; end = line.find("): ", end + 1)) {
        const auto start = line.rfind('(', end);
        const int number = start == npos ? 0 : toLineNumber(line.substr(start + 1, end - start - 1));
        auto diagnostic = number > 0 ? parseSeverityAndText(line.substr(end + 3)) : std::nullopt;
        if (diagnostic) {
            diagnostic->file = line.substr(0, start);
            diagnostic->line = number;
            return diagnostic;
        }
    }
    return std::nullopt;
}

/// "FILE:LINE:COLUMN: ...", from the host compiler, which preprocesses for nvcc.
std::optional<Diagnostic> parsePreprocessors(std::string_view line) {
    for (auto end = line.find(": "); end != npos; end = line.find(": ", end + 1)) {
        std::string_view place = line.substr(0, end);
        int number = 0;
        for (int parts = 0; parts < 2 && contains(place, ":") && toLineNumber(place.substr(place.rfind(':') + 1)) > 0;
             ++parts) {
            number = toLineNumber(place.substr(place.rfind(':') + 1));
            place = place.substr(0, place.rfind(':'));
        }
        auto diagnostic = number > 0 ? parseSeverityAndText(line.substr(end + 2)) : std::nullopt;
        if (diagnostic) {
            diagnostic->file = place;
            diagnostic->line = number;
            return diagnostic;
        }
    }
    return std::nullopt;
}

std::string demangleQuoted(std::string text) {
    for (auto start = text.find("'_Z"); start != npos; start = text.find("'_Z", start + 1)) {
        const auto length = text.find('\'', start + 1) - start - 1;
        text.replace(start + 1, length, demangle(text.substr(start + 1, length)));
    }
    return text;
}

/// "ptxas error   : ..." or "ptxas application ptx input, line 33; error   : ...".
std::optional<Diagnostic> parsePtxas(std::string_view text) {
    constexpr std::string_view lineMark = ", line ";
    const auto mark = text.find(lineMark);
    const auto semicolon = text.find(';', mark);
    const bool isLocated = semicolon != npos && mark < text.find(':');
    auto diagnostic = parseSeverityAndText(isLocated ? text.substr(semicolon + 1) : text);
    if (!diagnostic || contains(text, "aborted due to errors"))
        return std::nullopt;
    diagnostic->message = demangleQuoted(diagnostic->message);
    if (isLocated) {
        diagnostic->file = ptxInputName;
        diagnostic->line = toLineNumber(text.substr(mark + lineMark.size(), semicolon - mark - lineMark.size()));
    }
    return diagnostic;
}

std::optional<Diagnostic> parseHeadline(std::string_view line) {
    if (line.starts_with("Remark: The warnings can be suppressed"))
        return std::nullopt;
    if (auto located = parseLocated(line))
        return located;
    if (auto located = parsePreprocessors(line))
        return located;
    if (line.starts_with("ptxas "))
        return parsePtxas(line.substr(6));
    for (const std::string_view origin : {"nvrtc: ", "At end of source: "}) {
        if (line.starts_with(origin))
            line.remove_prefix(origin.size());
    }
    return parseSeverityAndText(line);
}

/// The indented lines under a headline are details, except for a source line with a caret beneath it.
void addIndentedLines(Diagnostic& diagnostic, std::span<const std::string_view> lines) {
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const bool isExcerpt = index + 1 < lines.size() && trim(lines[index + 1]) == "^";
        if (!isExcerpt) {
            diagnostic.details.emplace_back(trim(lines[index]));
            continue;
        }
        if (lines[index].size() <= longestExcerpt)
            diagnostic.excerpt = shownText(lines[index].substr(excerptIndent.size()));
        diagnostic.column = static_cast<int>(lines[++index].find('^') - excerptIndent.size()) + 1;
    }
}

std::uint32_t numberBefore(std::string_view line, std::string_view label) {
    const auto end = line.find(label);
    if (end == npos)
        return 0;
    const std::string_view before = trim(line.substr(0, end));
    return static_cast<std::uint32_t>(parseUnsigned(before.substr(before.rfind(' ') + 1)).value_or(0));
}

std::string_view textAfter(std::string_view line, std::string_view label) {
    const auto start = line.find(label);
    return start == npos ? std::string_view() : line.substr(start + label.size());
}

} // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log) {
    const std::vector<std::string_view> lines = splitLines(log);
    std::vector<Diagnostic> diagnostics;
    for (auto line = lines.begin(); line != lines.end();) {
        auto diagnostic = parseHeadline(*line++);
        const auto end = std::find_if(line, lines.end(), [](auto each) { return !each.starts_with(excerptIndent); });
        // However many warnings come first, the errors are kept; the compiler itself stops after a hundred.
        if (diagnostic && (diagnostics.size() < limits::diagnostics || diagnostic->severity == Severity::Error)) {
            addIndentedLines(*diagnostic, {line, end});
            diagnostics.push_back(std::move(*diagnostic));
        }
        line = end;
    }
    return diagnostics;
}

std::map<std::string, KernelResources> parseResources(std::string_view log) {
    std::map<std::string, KernelResources> kernels;
    std::string entry;
    std::string_view function;
    for (const std::string_view line : splitLines(log)) {
        if (const auto quoted = textAfter(line, ": Compiling entry function '"); !quoted.empty()) {
            entry = quoted.substr(0, quoted.find('\''));
        } else if (const auto name = textAfter(line, ": Function properties for "); !name.empty()) {
            function = name;
        } else if (!entry.empty() && function == entry && contains(line, " bytes stack frame")) {
            KernelResources& resources = kernels[entry];
            resources.localBytes = numberBefore(line, "bytes stack frame");
            resources.spillStoreBytes = numberBefore(line, "bytes spill stores");
            resources.spillLoadBytes = numberBefore(line, "bytes spill loads");
        } else if (!entry.empty() && contains(line, ": Used ")) {
            KernelResources& resources = kernels[entry];
            resources.registers = numberBefore(line, "registers");
            resources.barriers = numberBefore(line, "barriers");
            resources.sharedBytes = numberBefore(line, "bytes smem");
            resources.localBytes = std::max(resources.localBytes, numberBefore(line, "bytes cumulative stack size"));
        }
    }
    return kernels;
}

std::string formatDiagnostic(const Diagnostic& diagnostic) {
    std::string text = diagnostic.file;
    for (const int position : {diagnostic.line, diagnostic.column}) {
        if (position > 0 && !text.empty())
            text += fmt::format(":{}", position);
    }
    text += fmt::format("{}{}: {}", text.empty() ? "" : ": ", nameOf(diagnostic.severity), diagnostic.message);
    for (const std::string& detail : diagnostic.details)
        text += "\n    " + detail;
    if (!diagnostic.excerpt.empty())
        text += fmt::format("\n    {}\n    {:>{}}", replaceAll(diagnostic.excerpt, "\t", " "), '^', diagnostic.column);
    return text;
}

} // namespace kp
