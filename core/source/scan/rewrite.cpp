#include "core/source/scan/rewrite.h"

namespace kp::scan {
namespace {

/// A header may be read several times, and then what any reading keeps is kept.
enum class Use : std::uint8_t { Unread, Removed, Replaced, Kept };

struct FilePlan {
    std::vector<Use> uses;                       ///< For each of the file's lexemes.
    std::unordered_map<Index, std::string> puts; ///< What stands in place of one that is not kept.
};

/// nvcc accepts `extern "C"__global__`, which by the standard is a literal with a suffix.
bool touchesLinkage(Lexemes lexemes, std::size_t at) {
    return at > 0 && lexemes[at].isName() && !lexemes[at].followsSpace && lexemes[at - 1].text == "\"C\"";
}

std::string spellEdited(Lexemes lexemes, std::span<const Edit> edits) {
    std::vector<Lexeme> kept;
    for (std::size_t at = 0; at < lexemes.size(); ++at) {
        if (edits[at] == Edit::Keep)
            kept.push_back(lexemes[at]);
        else if (edits[at] == Edit::Constexpr)
            kept.push_back({.text = "constexpr"});
        else if (edits[at] == Edit::Semicolon || edits[at] == Edit::Trap)
            kept.push_back({.text = edits[at] == Edit::Trap ? "{ __trap(); for (;;) {} }" : ";"});
    }
    return spell(kept);
}

/// `lexemes` are all that came from one lexeme of the file, or from one call of a macro.
void planOrigin(Lexemes lexemes, std::span<const Edit> edits, const ScannedFile& file, FilePlan& plan) {
    const auto countOf = [&](Edit edit) {
        return static_cast<std::size_t>(std::count(edits.begin(), edits.end(), edit));
    };
    const Index first = lexemes.front().first;
    Use use = Use::Kept;
    if (countOf(Edit::Remove) == edits.size()) {
        use = Use::Removed;
    } else if (countOf(Edit::Keep) != edits.size()) {
        plan.puts[first] = spellEdited(lexemes, edits);
        // A raw string of several lines would move all the lines after it.
        use = contains(plan.puts[first], "\n") ? Use::Kept : Use::Replaced;
    }
    for (Index at = first; at <= lexemes.back().last; ++at) {
        if (file.lexemes[at].kind != LexemeKind::Directive)
            plan.uses[at] = std::max(plan.uses[at], use);
    }
}

std::string textOf(const ScannedFile& file, const FilePlan& plan) {
    std::string text;
    text.reserve(file.text.size());
    const char* copied = file.text.data();
    for (Index at = 0; at < file.lexemes.size(); ++at) {
        const std::string_view old = file.lexemes[at].text;
        if (plan.uses[at] == Use::Unread || plan.uses[at] == Use::Kept) {
            if (touchesLinkage(file.lexemes, at)) {
                text.append(copied, old.data()).push_back(' ');
                copied = old.data();
            }
            continue;
        }
        text.append(copied, old.data());
        copied = old.data() + old.size();
        const auto put = plan.uses[at] == Use::Replaced ? plan.puts.find(at) : plan.puts.end();
        const std::size_t written = put == plan.puts.end() ? 0 : put->second.size();
        if (written > 0)
            text += put->second;
        for (std::size_t place = 0; place < old.size(); ++place) {
            if (old[place] == '\n' || place >= written)
                text += old[place] == '\n' ? '\n' : ' ';
        }
    }
    return text.append(copied, file.text.data() + file.text.size());
}

/// A directive inside a host function goes with it; one between two functions ends the span.
std::vector<LineSpan> hostLinesOf(const ScannedFile& file, const FilePlan& plan) {
    std::vector<LineSpan> spans;
    bool isOpen = false;
    int depth = 0;
    int line = 1;
    int lastDeviceLine = 0;
    for (Index at = 0; at < file.lexemes.size(); ++at) {
        const Lexeme& lexeme = file.lexemes[at];
        const Use use = plan.uses[at];
        if (use == Use::Unread && (lexeme.kind != LexemeKind::Directive || depth > 0))
            continue;
        line = file.lines.lineFrom(line, lexeme.text);
        const int endLine = file.lines.lineFrom(line, lexeme.text.substr(lexeme.text.size() - 1));
        if (use != Use::Removed) {
            if (isOpen && spans.back().last == line && --spans.back().last < spans.back().first)
                spans.pop_back();
            isOpen = false;
            depth = 0;
            lastDeviceLine = endLine;
            continue;
        }
        depth += static_cast<int>(lexeme.text == "{") - static_cast<int>(lexeme.text == "}" && depth > 0);
        if (isOpen)
            spans.back().last = endLine;
        else if (line > lastDeviceLine)
            spans.push_back({line, endLine});
        isOpen = isOpen || line > lastDeviceLine;
    }
    return spans;
}

/// The `const` of `const float gain = 1.25f;`, or of the like outside any function and class.
std::optional<Index> constOfScalar(const Code& code, const Declaration& declaration) {
    const Range head{declaration.range.begin, declaration.nameAt};
    if (declaration.kind != DeclarationKind::Variable || declaration.space != Space::Unmarked || declaration.parent ||
        code.text(declaration.nameAt + 1) != "=" || code.has(declaration.range, "{"))
        return std::nullopt;
    std::optional<Index> found;
    for (Index at = head.begin; at < head.end; ++at) {
        if (!code.isName(at) || isAmong(code.text(at), {"constexpr", "volatile"}))
            return std::nullopt;
        found = code.text(at) == "const" ? at : found;
    }
    return found;
}

} // namespace

std::vector<Edit> editsFor(const Code& code, const Declarations& declarations, std::span<const Verdict> verdicts) {
    std::vector<Edit> edits(code.size(), Edit::Keep);
    const auto removeRange = [&](Range range) {
        for (Index at = range.begin; at < std::min(range.end, code.size()); ++at)
            edits[at] = Edit::Remove;
    };
    for (Index at = 0; at < code.size(); ++at) {
        if (code.text(at) == "register")
            edits[at] = Edit::Drop;
    }
    for (std::size_t index = 0; index < verdicts.size();) {
        const Declaration& declaration = declarations[index];
        const Treatment treatment = verdicts[index].treatment;
        removeRange(treatment == Treatment::Removed ? declaration.range : declaration.objects);
        if (const auto word = treatment == Treatment::Kept ? constOfScalar(code, declaration) : std::nullopt)
            edits[*word] = Edit::Constexpr;
        const bool losesBody = treatment == Treatment::DeclaredOnly || treatment == Treatment::Stubbed;
        if (treatment == Treatment::Stubbed || (losesBody && !declaration.body.empty())) {
            const Index body = declaration.body.empty() ? declaration.range.end - 1 : declaration.body.begin;
            removeRange({body, declaration.range.end});
            edits[body] = treatment == Treatment::Stubbed ? Edit::Trap : Edit::Semicolon;
        }
        for (Index at = declaration.range.begin; losesBody && at < declaration.nameAt; ++at) {
            if (code.text(at) == "__host__")
                edits[at] = Edit::Drop;
        }
        index = treatment == Treatment::Removed ? declaration.end : index + 1;
    }
    return edits;
}

std::vector<RewrittenFile> rewrite(const Unit& unit, std::span<const Edit> edits, Lexemes dropped) {
    std::vector<FilePlan> plans;
    plans.reserve(unit.files.size());
    for (const ScannedFile& file : unit.files)
        plans.push_back({std::vector(file.lexemes.size(), Use::Unread)});
    for (const Lexeme& directive : dropped)
        plans[directive.file].uses[directive.first] = Use::Removed;
    for (const auto& [place, text] : unit.restatedConditions) {
        plans[place.first].uses[place.second] = Use::Replaced;
        plans[place.first].puts[place.second] = text;
    }
    const Lexemes lexemes = unit.lexemes;
    for (std::size_t begin = 0, end = 1; begin < lexemes.size(); begin = end++) {
        const Lexeme& first = lexemes[begin];
        while (end < lexemes.size() && lexemes[end].isExpanded && lexemes[end].first == first.first &&
               lexemes[end].file == first.file)
            ++end;
        planOrigin(lexemes.subspan(begin, end - begin), edits.subspan(begin, end - begin), unit.files[first.file],
                   plans[first.file]);
    }
    std::vector<RewrittenFile> files;
    files.reserve(plans.size());
    for (std::size_t index = 0; index < plans.size(); ++index)
        files.push_back({textOf(unit.files[index], plans[index]), hostLinesOf(unit.files[index], plans[index])});
    return files;
}

} // namespace kp::scan
