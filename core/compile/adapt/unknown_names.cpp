#include "core/compile/adapt/unknown_names.h"

#include "core/compile/adapt/explanations.h"
#include "core/compile/adapt/system_macros.h"
#include "core/source/directives.h"

#include <fmt/format.h>

namespace kp::adapt {
namespace {

using namespace scan;

/// Tells whether a condition decides anything that the compiler sees.
class ConditionsReach {
public:
    ConditionsReach(const ScannedSource& source, const Adaptation& adaptation)
        : m_source(source), m_edits(adaptation.edits) {
        for (Index at = 0; at < source.code.size(); ++at) {
            const Lexeme& lexeme = source.code[at];
            if (m_edits[at] == Edit::Remove ||
                (at > 0 && lexeme.isExpanded && lexeme.first == source.code[at - 1].first &&
                 m_edits[at - 1] != Edit::Remove))
                continue;
            use(Lexemes(source.unit.files[lexeme.file].lexemes).subspan(lexeme.first, lexeme.last + 1 - lexeme.first));
        }
        std::multimap<std::string, Directive, std::less<>> defines;
        for (const ScannedFile& file : source.unit.files) {
            const std::vector<Directive> all = directivesIn(file.text);
            for (auto each = all.begin(); each != all.end(); ++each) {
                // `#ifndef X` before `#define X` decides nothing but X.
                const bool isOfItself = each + 1 != all.end() && each[1].operand() == each->operand();
                if (each->name() == "define")
                    defines.emplace(each->operand(), *each);
                else if ((each->opensCondition() || each->name() == "elif") && !isOfItself)
                    noteTests(*each);
            }
        }
        while (!m_pending.empty()) {
            const auto [begin, end] = defines.equal_range(m_pending.back());
            m_pending.pop_back();
            std::for_each(begin, end, [this](const auto& define) { use(define.second.operands()); });
        }
    }

    bool bearsOnDeviceCode(const UnknownName& unknown) const {
        const auto isSeen = [this](Index at) { return at < m_edits.size() && m_edits[at] != Edit::Remove; };
        for (Index at = unknown.taken.begin; at < unknown.taken.end; ++at) {
            if (isSeen(at))
                return true;
        }
        const auto around = m_source.declarations.around(unknown.taken.begin);
        const bool isInside =
            around && isSeen(unknown.taken.begin) && m_source.declarations[*around].range.begin < unknown.taken.begin;
        const Lexemes lexemes = m_source.unit.files[unknown.directive.file].lexemes;
        return std::any_of(
            lexemes.begin() + unknown.directive.first, lexemes.begin() + unknown.endInFile, [&](const Lexeme& each) {
                if (each.kind != LexemeKind::Directive)
                    return isInside || isAmong(each.text, {"__global__", "__device__", "__constant__"});
                const Directive directive(each.text);
                if (isAmong(directive.name(), {"define", "undef"}))
                    return m_used.contains(directive.operand()) ||
                           (directive.operand() != unknown.name && m_tested.contains(directive.operand()));
                return directive.isInclude() && directive.header().value_or(HeaderName()).isQuoted;
            });
    }

private:
    void use(Lexemes words) {
        for (const Lexeme& word : words) {
            if (word.isName() && m_used.emplace(word.text).second)
                m_pending.emplace_back(word.text);
        }
    }

    void noteTests(const Directive& condition) {
        for (const Lexeme& word : condition.operands())
            m_tested.emplace(word.text);
    }

    const ScannedSource& m_source;
    std::span<const Edit> m_edits;
    std::set<std::string, std::less<>> m_used; ///< By device code as it is written, and by its macros in any branch.
    std::set<std::string, std::less<>> m_tested;
    std::vector<std::string> m_pending;
};

struct Doubt {
    Severity severity = Severity::Error;
    std::string message;
    bool needsNvcc = false;
};

/// Beyond those of system_macros.cpp.
bool hasMacrosLike(const Include& include, std::string_view name) {
    using Family = std::pair<std::string_view, std::string_view>;
    constexpr auto families = std::to_array<Family>({{"signal", "SIG"},
                                                     {"fcntl", "O_"},
                                                     {"fenv", "FE_"},
                                                     {"locale", "LC_"},
                                                     {"pthread", "PTHREAD_"},
                                                     {"inttypes", "PRI"},
                                                     {"mman", "MAP_"}});
    const auto fits = [&](const Family& each) {
        return contains(include.name, each.first) && name.starts_with(each.second);
    };
    const bool isErrorNumber = contains(include.name, "errno") && name.starts_with('E') && !contains(name, "_");
    return include.kind == HeaderKind::Standard && (isErrorNumber || std::ranges::any_of(families, fits));
}

std::optional<Doubt> doubtAbout(const UnknownName& unknown, std::span<const Include> includes, bool isForNvrtc) {
    const std::string& name = unknown.name;
    if (isForNvrtc && isOfHostSystem(name))
        return Doubt{Severity::Error,
                     fmt::format("this condition tests {}, which NVRTC does not have from the host's compiler", name),
                     true};
    if (name.starts_with('_') || isAmong(name, {"defined", "WIN32", "WIN64"}) ||
        (!unknown.isValueUsed && !isInCapitals(name)))
        return std::nullopt;
    const Include* namesake = isForNvrtc ? headerNamedLike(name, includes) : nullptr;
    if (namesake != nullptr && (namesake->kind == HeaderKind::Host || namesake->isInstalled) &&
        (unknown.isValueUsed || contains(name, "VER"))) {
        return Doubt{Severity::Error,
                     fmt::format("this condition tests {}, and NVRTC is not given {}", name, quote(namesake->name)),
                     true};
    }
    const auto missing = std::ranges::find_if(includes, [&](const Include& each) {
        return each.kind == HeaderKind::Missing && (isForNvrtc || !each.isInstalled);
    });
    if (missing != includes.end()) {
        return Doubt{unknown.isValueUsed ? Severity::Error : Severity::Warning,
                     fmt::format("{} is not defined, but the header {}, which was left out, may define it", name,
                                 quote(missing->name)),
                     unknown.isValueUsed && missing->isInstalled};
    }
    const auto other = std::ranges::find_if(includes, [&](const Include& each) {
        return unknown.isValueUsed ? each.kind == HeaderKind::Standard || each.kind == HeaderKind::Host
                                   : !unknown.hasDefault && hasMacrosLike(each, name);
    });
    if (!isForNvrtc || other == includes.end())
        return std::nullopt;
    return Doubt{Severity::Note, fmt::format("{} counts as undefined. If a header of the system's defines it, compile "
                                             "with nvcc, since NVRTC is not given those",
                                             name)};
}

} // namespace

const Include* headerNamedLike(std::string_view name, std::span<const Include> includes) {
    const auto found = std::ranges::find_if(includes, [lower = toLower(name)](const Include& each) {
        const std::string stem = toLower(each.name.substr(0, each.name.find_first_of("/._0123456789")));
        return (each.kind == HeaderKind::Host || each.kind == HeaderKind::Missing) && stem.size() > 2 &&
               !isAmong(stem, {"cuda", "device", "driver", "math", "vector"}) && lower.starts_with(stem);
    });
    return found == includes.end() ? nullptr : &*found;
}

void judgeUnknownNames(const ScannedSource& source, const Adaptation& adaptation, CompileOutput& output) {
    const bool isForNvrtc = source.request.options.compiler == CompilerKind::Nvrtc;
    std::optional<ConditionsReach> reach;
    std::set<std::string_view> judged;
    std::vector<Diagnostic> remarks;
    for (const UnknownName& unknown : source.unit.unknownNames) {
        const auto doubt =
            doubtAbout(unknown, std::span(source.unit.includes).first(unknown.includesBefore), isForNvrtc);
        // A library's own switches are no concern of its user's.
        const bool isOfLibrary =
            !source.unit.pathOf(unknown.directive).starts_with(source.request.sourcePath.parent_path().native());
        if (!doubt || (isOfLibrary && doubt->severity == Severity::Note) ||
            !(reach ? *reach : reach.emplace(source, adaptation)).bearsOnDeviceCode(unknown) ||
            !judged.insert(unknown.name).second)
            continue;
        Diagnostic& remark =
            remarks.emplace_back(source.diagnosticAt(unknown.directive, doubt->severity, doubt->message));
        if (doubt->severity != Severity::Error)
            continue;
        if (doubt->needsNvcc) {
            remark.message += adviceOfNvcc;
            output.report.needsNvcc = true;
        } else {
            remark.details.push_back(
                fmt::format("Add that header's folder (-I), or give it a value: -D {}=VALUE.", unknown.name));
            output.report.openFields.push_back({OpenFieldKind::Macro, unknown.name, {}, remark.file, remark.line});
        }
        output.succeeded = false;
    }
    addRemarks(remarks, output);
}

} // namespace kp::adapt
