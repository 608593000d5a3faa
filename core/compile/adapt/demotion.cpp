#include "core/compile/adapt/demotion.h"

#include "core/base/text.h"

namespace kp::adapt {
namespace {

using namespace scan;

/// "f" from "float ns::A<int>::f<T>(float) [with T=int]".
std::string lastName(std::string_view text) {
    const std::string plain = replaceAll(text, "(anonymous namespace)", "");
    const std::vector<Lexeme> words = lex(plain);
    std::string name;
    int depth = 0;
    for (const Lexeme& word : words) {
        if (depth == 0 && (word.text == "(" || word.text == "[" || name == "operator"))
            break;
        depth += static_cast<int>(word.text == "<") - static_cast<int>(word.text == ">");
        if (depth == 0 && word.isName())
            name = word.text;
    }
    return name;
}

bool isOfSyntax(const Diagnostic& error) {
    return error.message.starts_with("expected") || contains(error.message, "no storage class or type specifier");
}

std::optional<std::size_t> suspectAt(const ScannedSource& source, const Adaptation& adaptation, Index at) {
    std::optional<std::size_t> index = source.declarations.around(at);
    // A class without one of its fields would be another class.
    while (index && source.declarations[*index].parent && !source.declarations[*index].isFunction() &&
           source.declarations[*index].kind != DeclarationKind::Alias)
        index = source.declarations[*index].parent;
    if (!index)
        return std::nullopt;
    const Declaration& declaration = source.declarations[*index];
    const bool isNeededData = !declaration.isFunction() &&
                              !(declaration.parent && declaration.kind == DeclarationKind::Alias) &&
                              adaptation.verdicts[*index].isNeeded;
    const bool isMisspeltKernel = declaration.isFunction() && source.code.has(declaration.body, "threadIdx");
    return declaration.space > Space::Host || isNeededData || isMisspeltKernel ? std::nullopt : index;
}

} // namespace

Demotions demotionsFor(const ScannedSource& source, const Adaptation& adaptation,
                       std::span<const Diagnostic> diagnostics) {
    Demotions demotions;
    for (const Diagnostic& error : diagnostics) {
        if (error.severity != Severity::Error || contains(error.message, "static assertion failed"))
            continue;
        const Range line = source.rangeOf(error);
        std::optional<std::size_t> tried;
        for (Index at = line.begin; at < line.end; ++at) {
            if (adaptation.edits[at] != Edit::Keep ||
                std::exchange(tried, source.declarations.around(at)) == source.declarations.around(at))
                continue;
            const auto suspect = suspectAt(source, adaptation, at);
            if (!suspect)
                continue;
            const Declaration& declaration = source.declarations[*suspect];
            if (declaration.kind == DeclarationKind::Unknown && isOfSyntax(error))
                continue;
            const bool hasBody = declaration.isFunction() && !declaration.body.empty() &&
                                 adaptation.verdicts[*suspect].treatment == Treatment::Kept;
            const Treatment treatment =
                hasBody && line.end > declaration.body.begin ? Treatment::DeclaredOnly : Treatment::Removed;
            Treatment& lowest = demotions.try_emplace(*suspect, treatment).first->second;
            lowest = std::min(lowest, treatment);
        }
    }
    return demotions;
}

std::string undefinedNameIn(const Diagnostic& diagnostic) {
    const std::string& message = diagnostic.message;
    const bool isUndefined = message.ends_with("is undefined") || contains(message, "referenced but not defined") ||
                             contains(message, "Unresolved extern") || contains(message, "has no member");
    const auto end = message.find_last_of("\"'");
    if (diagnostic.severity != Severity::Error || !isUndefined || end == std::string::npos || end == 0)
        return "";
    const auto start = message.rfind(message[end], end - 1);
    return start == std::string::npos ? "" : lastName(std::string_view(message).substr(start + 1, end - start - 1));
}

} // namespace kp::adapt
