#include "core/compile/adapt/adaptation.h"

#include "core/base/text.h"
#include "core/compile/adapt/stand_ins.h"
#include "core/source/scan/standard_names.h"

#include <fmt/format.h>

namespace kp::adapt {
namespace {

using namespace scan;

class Adapter {
public:
    Adapter(const ScannedSource& source, Adaptation& result)
        : m_source(source), m_code(source.code), m_result(result),
          m_isForNvrtc(source.request.options.compiler == CompilerKind::Nvrtc) {}

    void adapt(Lexemes outsideNames) {
        collectNames(outsideNames);
        rewriteFiles();
        for (const HeaderSearch::NearbyHeader& header : m_source.headers.nearbyHeaders()) {
            m_result.request.options.includeFolders.push_back(header.folder);
            remarkOnNearby(header);
        }
        if (m_isForNvrtc)
            addStandIns();
        allowNestedLaunches();
    }

private:
    bool isKept(Index at) const { return m_result.edits[at] == Edit::Keep; }

    bool isDeclaredByUser(std::string_view name) const {
        const auto declared = m_source.declarations.named(name);
        return std::any_of(declared.begin(), declared.end(), [this](std::size_t index) {
            const Declaration& each = m_source.declarations[index];
            // `using std::size_t;` declares nothing by itself.
            const bool isImport = each.kind == DeclarationKind::Alias && m_code.text(each.nameAt - 1) == "::";
            return !each.parent && each.scope.empty() && !isImport &&
                   m_result.verdicts[index].treatment != Treatment::Removed;
        });
    }

    void collectNames(Lexemes outsideNames) {
        std::unordered_set<std::string_view> used(m_source.unit.testedSystemMacros.begin(),
                                                  m_source.unit.testedSystemMacros.end());
        std::unordered_set<std::string_view> unqualified;
        bool usesAllOfStd = false;
        const auto note = [&](std::string_view name, std::string_view previous, std::string_view qualifier,
                              std::string_view next) {
            // `half` is a common name for a variable too.
            if (previous == "." || previous == "->" || (name == "half" && isAmong(next, {"=", ";", "]", "+", "-"})))
                return;
            used.insert(name);
            usesAllOfStd = usesAllOfStd || (name == "std" && previous == "namespace" && qualifier == "using");
            if (previous == "::" && qualifier == "std")
                m_names.standard.insert(name);
            else if (previous != "::" && isAmong(next, {"<", "("}))
                unqualified.insert(name);
        };
        for (Index at = 0; at < m_code.size(); ++at) {
            if (isKept(at) && m_code.isName(at))
                note(m_code.text(at), m_code.text(at - 1), m_code.text(at - 4) == "cuda" ? "" : m_code.text(at - 2),
                     m_code.text(at + 1));
        }
        for (std::size_t at = 0; at < outsideNames.size(); ++at)
            note(outsideNames[at].text, at > 0 ? outsideNames[at - 1].text : "",
                 at > 1 ? outsideNames[at - 2].text : "", "");
        for (const std::string_view name : used) {
            if (isDeclaredByUser(name))
                continue;
            m_names.global.insert(name);
            // The compiler's own min and max are found first, and take arguments of two types.
            if (usesAllOfStd && unqualified.contains(name) && !isOwnTrait(name) && hasDeviceVersion(name) &&
                !isBuiltInName(name) && !isAmong(name, {"min", "max"}))
                m_names.standard.insert(name);
        }
        // A library that knows NVRTC declares what it needs of std.
        for (const Declaration& each : m_source.declarations.all()) {
            if (each.scope == "std::" && !each.parent && isKept(each.nameAt))
                m_names.standard.erase(each.name());
        }
    }

    /// Type traits are known only by how their names start.
    bool isOwnTrait(std::string_view name) const {
        return contains(name, "_") && !m_source.declarations.named(name).empty();
    }

    bool isDropped(const Include& include) const {
        if (include.kind == HeaderKind::Device)
            return include.name.starts_with("thrust/") && !m_names.global.contains("thrust");
        return m_isForNvrtc ? include.kind != HeaderKind::Own
                            : include.kind == HeaderKind::Missing && !include.isInstalled;
    }

    void remarkOnMissing(const Include& include) {
        // One in quotes is the user's own, and may hold a macro that changes the kernels.
        m_result.remarks.push_back(
            m_source.diagnosticAt(include.directive, include.isQuoted ? Severity::Warning : Severity::Note,
                                  fmt::format("the header {} {}, and was left out", quote(include.name),
                                              include.isInstalled ? "is the system's" : "was not found")));
    }

    void remarkOnNearby(const HeaderSearch::NearbyHeader& header) {
        const std::vector<Include>& includes = m_source.unit.includes;
        const auto include = std::find_if(includes.begin(), includes.end(),
                                          [&](const Include& each) { return each.name == header.name; });
        if (include != includes.end()) {
            m_result.remarks.push_back(
                m_source.diagnosticAt(include->directive, Severity::Note,
                                      fmt::format("{} was found in {}, which was taken as an include folder",
                                                  quote(header.name), header.folder.string())));
        }
        m_result.changesAnything = true;
    }

    void rewriteFiles() {
        std::vector<Lexeme> dropped;
        std::set<std::string_view> missing;
        for (const Include& include : m_source.unit.includes) {
            if (isDropped(include))
                dropped.push_back(include.directive);
            if (include.kind == HeaderKind::Missing && isDropped(include) && missing.insert(include.name).second)
                remarkOnMissing(include);
            m_names.wantsCub = m_names.wantsCub || (include.name.starts_with("cub/") && isDropped(include));
        }
        std::vector<RewrittenFile> files = rewrite(m_source.unit, m_result.edits, dropped);
        CompileRequest& request = m_result.request;
        std::vector<UnsavedFile> headers;
        for (std::size_t index = 0; index < files.size(); ++index) {
            const ScannedFile& original = m_source.unit.files[index];
            m_result.changesAnything =
                m_result.changesAnything || files[index].text != original.text || original.firstTypographicLine > 0;
            for (const LineSpan& lines : files[index].hostLines)
                m_result.hostLines.push_back({original.path, lines.first, lines.last});
            if (original.firstTypographicLine > 0) {
                m_result.remarks.push_back(
                    {Severity::Note, original.path, original.firstTypographicLine, 0,
                     "typographic characters, such as no-break spaces and curly quotes, were read as plain ones"});
            }
            if (index == 0)
                request.source = std::move(files[index].text);
            else
                headers.push_back({original.path, std::move(files[index].text)});
        }
        request.unsavedHeaders.insert(request.unsavedHeaders.begin(), headers.begin(), headers.end());
    }

    void addOption(std::string option, std::initializer_list<std::string_view> spellings) {
        if (!hasOption(m_result.request.options, spellings))
            m_result.request.options.extraOptions.push_back(std::move(option));
    }

    void addStandIns() {
        CompileRequest& request = m_result.request;
        m_names.hasOwnInt64 = std::ranges::any_of(m_source.declarations.all(), [this](const Declaration& each) {
            return isWideIntegerName(each.name()) && isKept(each.nameAt) && each.scope.empty() && !each.parent &&
                   std::ranges::count(m_code.lexemesOf(each.range), "long", &Lexeme::text) == 2;
        });
        std::ranges::move(standInHeaders(m_names), std::back_inserter(request.unsavedHeaders));
        if (SourceFiles files; !m_names.hasOwnInt64)
            std::ranges::move(headersWithSystemIntegers(m_source.headers.toolkit(), files),
                              std::back_inserter(request.unsavedHeaders));
        request.options.includeFolders.push_back(fs::path(standInFolder).parent_path());
        if (std::string prelude = preludeFor(m_names); !prelude.empty()) {
            const std::string path = fs::path(standInFolder) / "prelude.h";
            request.unsavedHeaders.push_back({path, std::move(prelude)});
            request.options.extraOptions.push_back("--pre-include=" + path);
            m_result.changesAnything = true;
        }
        addOption("--device-as-default-execution-space", {"default-device", "device-as-default-execution-space"});
        const std::span<const Declaration> all = m_source.declarations.all();
        for (std::size_t index = 0; index < all.size() && !m_result.changesAnything; ++index) {
            m_result.changesAnything =
                m_result.verdicts[index].treatment != Treatment::Removed && all[index].space == Space::Unmarked &&
                (all[index].isFunction() || (all[index].kind == DeclarationKind::Variable && !all[index].parent));
        }
        m_result.changesAnything = m_result.changesAnything || !m_source.unit.includes.empty();
    }

    void allowNestedLaunches() {
        for (Index at = 0; at < m_code.size(); ++at) {
            if (!isKept(at) || m_code.text(at) != "<<<")
                continue;
            addOption("--relocatable-device-code=true", {"rdc", "relocatable-device-code", "dc", "device-c"});
            m_result.remarks.push_back(m_source.diagnosticAt(
                m_code[at], Severity::Warning,
                "a kernel that launches kernels needs linking, so this build can be inspected but not run"));
            m_result.changesAnything = true;
            return;
        }
    }

    const ScannedSource& m_source;
    const Code& m_code;
    Adaptation& m_result;
    bool m_isForNvrtc;
    WantedNames m_names;
};

} // namespace

Adaptation::Adaptation(const ScannedSource& source, std::span<const std::string> instances, const Demotions& demotions)
    : request(source.request) {
    const std::string named = join(instances, " ") + ' ' + join(request.options.instances, " ");
    MacroTable macros = source.unit.macros;
    const std::vector<Lexeme> outsideNames = Expander::expand(macros, lex(named));
    verdicts = selectDeviceCode(source.code, source.declarations, outsideNames, demotions);
    edits = editsFor(source.code, source.declarations, verdicts);
    Adapter(source, *this).adapt(outsideNames);
}

std::optional<Index> Adaptation::firstUseOf(const ScannedSource& source, std::string_view name) const {
    for (Index at = 0; at < source.code.size(); ++at) {
        if (edits[at] != Edit::Keep || source.code.text(at) != name)
            continue;
        const auto around = source.declarations.around(at);
        if (around && source.declarations[*around].nameAt != at)
            return at;
    }
    return std::nullopt;
}

} // namespace kp::adapt
