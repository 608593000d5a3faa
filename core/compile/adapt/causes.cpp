#include "core/compile/adapt/causes.h"

#include "core/compile/adapt/demotion.h"
#include "core/compile/adapt/explanations.h"
#include "core/compile/adapt/stand_ins.h"
#include "core/compile/adapt/system_macros.h"
#include "core/compile/adapt/unknown_names.h"
#include "core/source/scan/standard_names.h"
#include "core/toolkit/cutlass.h"

#include <fmt/format.h>

namespace kp::adapt {
namespace {

using namespace scan;

bool isError(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Error;
}

/// The one that the compiler's caret points to.
std::string markedNameIn(const Diagnostic& error) {
    if (error.column <= 0 || error.column > std::ssize(error.excerpt))
        return "";
    const std::string_view rest = std::string_view(error.excerpt).substr(error.column - 1);
    return {rest.begin(), std::ranges::find_if_not(rest, isIdentifierCharacter)};
}

class CauseFinder {
public:
    CauseFinder(const ScannedSource& source, const Adaptation* adaptation, CompileOutput& output)
        : m_source(source), m_code(source.code), m_adaptation(adaptation), m_output(output) {}

    std::optional<Diagnostic> find() {
        if (auto cause = findTextureReference())
            return cause;
        if (m_source.request.options.compiler != CompilerKind::Nvrtc)
            return findMissingHeader();
        if (contains(m_source.request.sourcePath.native(), "\"") && contains(m_output.log, "Parsing error")) {
            m_output.report.needsNvcc = true;
            return Diagnostic{
                .severity = Severity::Error,
                .file = m_source.request.sourcePath.string(),
                .line = 1,
                .message = fmt::format("NVRTC cannot compile a file whose path has a double quote.{}", adviceOfNvcc)};
        }

        const std::vector<Diagnostic>& all = m_output.diagnostics;
        if (const auto known =
                std::ranges::find_if(all, [](const Diagnostic& each) { return each.message.ends_with(adviceOfNvcc); });
            known != all.end())
            return onUsersLine(*known);
        if (auto cause = findMissingHeader())
            return cause;
        for (const Diagnostic& error : all) {
            if (auto cause = isError(error) ? findLackOfNvrtc(error) : std::nullopt) {
                cause->message += adviceOfNvcc;
                m_output.report.needsNvcc = true;
                return onUsersLine(*cause);
            }
        }
        return std::nullopt;
    }

private:
    Diagnostic errorAt(const Lexeme& lexeme, std::string message) const {
        return m_source.diagnosticAt(lexeme, Severity::Error, std::move(message));
    }

    bool isSeen(Index at) const { return m_adaptation == nullptr || m_adaptation->edits[at] != Edit::Remove; }

    std::optional<Diagnostic> findTextureReference() const {
        for (const Declaration& each : m_source.declarations.all()) {
            const Index type =
                each.range.begin + (isAmong(m_code.text(each.range.begin), {"static", "extern"}) ? 1 : 0);
            const std::string_view kind = m_code.text(type);
            if (isAmong(kind, {"texture", "surface"}) && m_code.text(type + 1) == "<" &&
                m_source.declarations.named(kind).empty()) {
                return errorAt(
                    m_code[type],
                    fmt::format(
                        "{0} is a {1} reference, which CUDA has not had since 12.0. Give the kernel a parameter "
                        "of type {2} in its place",
                        quote(each.name()), kind, kind == "texture" ? "cudaTextureObject_t" : "cudaSurfaceObject_t"));
            }
        }
        return std::nullopt;
    }

    /// The name that an error does not know, be it of a variable, a type, a template or a namespace.
    std::string unknownNameIn(const Diagnostic& error) const {
        const bool isOfScope = contains(error.message, "must be a class or namespace name") ||
                               contains(error.message, "must be a namespace name") ||
                               error.message.ends_with("is not a template");
        const std::string name = isOfScope ? markedNameIn(error) : undefinedNameIn(error);
        return m_source.declarations.named(name).empty() ? name : "";
    }

    std::optional<Diagnostic> findMissingHeader() const {
        for (const Diagnostic& error : m_output.diagnostics) {
            const Include* header =
                isError(error) ? headerNamedLike(unknownNameIn(error), m_source.unit.includes) : nullptr;
            if (header != nullptr && header->kind == HeaderKind::Missing && !header->isInstalled) {
                return errorAt(
                    header->directive,
                    fmt::format(
                        "the header {} was not found, and device code needs it. Add the folder that has it (-I){}",
                        quote(header->name),
                        isCutlassHeader(header->name) ? ", or fetch CUTLASS with 'kpad doctor --install-cutlass'"
                                                      : ""));
            }
        }
        return std::nullopt;
    }

    /// The user's line that leads to a library's file: the first include by which it could have been reached.
    std::optional<Diagnostic> blameLibrary(const Diagnostic& error) const {
        const std::vector<Include>& includes = m_source.unit.includes;
        auto include = std::ranges::find_if(includes, [&](const Include& each) {
            return each.kind != HeaderKind::Standard &&
                   contains(error.file, '/' + each.name.substr(0, each.name.find('/')));
        });
        if (include == includes.end())
            return std::nullopt;
        return errorAt(include->directive, "NVRTC cannot compile " + quote(include->name));
    }

    Diagnostic onUsersLine(const Diagnostic& cause) const {
        std::optional<Diagnostic> outer =
            cause.file != m_source.request.sourcePath ? blameLibrary(cause) : std::nullopt;
        if (!outer)
            return cause;
        outer->message += adviceOfNvcc;
        outer->details = {
            fmt::format("{}:{}: {}.", cause.file, cause.line, replaceAll(cause.message, adviceOfNvcc, ""))};
        return *outer;
    }

    Diagnostic blameStandIn(const Diagnostic& error) const {
        const std::string name = markedNameIn(error);
        if (const auto use =
                m_adaptation != nullptr && !name.empty() ? m_adaptation->firstUseOf(m_source, name) : std::nullopt)
            return errorAt(m_code[*use], fmt::format("NVRTC does not have the standard library's {}", name));
        return {Severity::Error, m_source.request.sourcePath, 1, 0,
                "NVRTC lacks a part of the standard library that this source needs"};
    }

    bool isInLibrary(const Diagnostic& error) const {
        const std::string path = absolutePath(error.file);
        if (error.line == 0 || path == m_source.request.sourcePath)
            return false;
        const auto& files = m_source.unit.files;
        const auto file = std::ranges::find(files, path, &ScannedFile::path);
        // A header of the user's own is most likely to have a mistake, unless it leans on the C++ library.
        const auto isFarAway = [&](const std::string& each) {
            return !each.starts_with(m_source.request.sourcePath.parent_path().native());
        };
        const auto isOfPortableLibrary = [&](const ScannedFile& each) {
            return each.knowsNvrtc && isFarAway(each.path);
        };
        return file == files.end() || findNameForNvcc(m_code, m_source.rangeOf(error)) ||
               (isFarAway(path) && std::ranges::any_of(files, isOfPortableLibrary));
    }

    std::optional<Diagnostic> findLackOfNvrtc(const Diagnostic& error) const {
        const auto here = [&](std::string message) {
            Diagnostic cause = error;
            cause.message = std::move(message);
            cause.details.clear();
            return cause;
        };
        if (error.file.starts_with(standInFolder))
            return blameStandIn(error);
        const bool isOfUse =
            contains(error.message, "static assertion") || contains(join(error.details, " "), "instantiation of");
        if (isInLibrary(error) && (!isOfUse || contains(error.file, "/thrust/"))) {
            if (auto cause = blameLibrary(error))
                return cause;
        }
        const Range line = m_source.rangeOf(error);
        if (const auto name = findNameForNvcc(m_code, line);
            name && isSeen(*name) && !isHostOnly(m_code.text(*name + 2)))
            return here("NVRTC does not have " + m_code.spell({*name, *name + 3}));
        if (contains(error.message, "dynamic initialization is not supported") && !line.empty() &&
            isPlainConstant(line.begin))
            return here("NVRTC cannot compute this constant, which the host's compiler would");
        const std::string name = unknownNameIn(error);
        const Include* header = headerNamedLike(name, m_source.unit.includes);
        const auto isItsHeader = [&](const Include& each) {
            return each.kind == HeaderKind::Standard && each.name == name;
        };
        if (isOfHostSystem(name) || (std::ranges::any_of(m_source.unit.includes, isItsHeader) && !isHostOnly(name)))
            return here("NVRTC does not have " + name);
        if (header != nullptr && !contains(withoutSpaces(error.excerpt), name + '('))
            return here(fmt::format("{} may come from {}, which NVRTC is not given", name, quote(header->name)));
        return std::nullopt;
    }

    /// No compiler has these on the device.
    static bool isHostOnly(std::string_view name) {
        return isAmong(name,
                       {"cout", "cerr", "endl", "string", "vector", "map", "set", "list", "unordered_map", "rand"});
    }

    bool isPlainConstant(Index at) const {
        const auto around = m_source.declarations.around(at);
        return around && m_source.declarations[*around].space == Space::Unmarked &&
               m_source.declarations[*around].isConstant;
    }

    const ScannedSource& m_source;
    const Code& m_code;
    const Adaptation* m_adaptation;
    CompileOutput& m_output;
};

/// As a homework marks what the student is to write.
bool isBlank(std::string_view name) {
    const std::string word = toLower(replaceAll(name, "_", ""));
    return word.find_first_not_of('x') == npos
               ? name.size() > 2
               : word.starts_with("fixme") || word.starts_with("todo") || word.starts_with("yourcode") ||
                     isAmong(word, {"fillin", "fillme", "tbd"});
}

/// Whether one slip of the finger makes one of the other.
bool isOneEditApart(std::string_view left, std::string_view right) {
    const std::size_t start = std::ranges::mismatch(left, right).in1 - left.begin();
    left.remove_prefix(start);
    right.remove_prefix(start);
    const std::size_t end =
        std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin();
    const std::size_t longest = std::max(left.size(), right.size()) - end;
    return longest == 1 || (longest == 2 && left.size() == right.size() && left[0] == right[1] && left[1] == right[0]);
}

/// Settings are in capitals by custom. Kernel Tuner's are words joined by underscores, as a misspelt variable can be.
bool looksLikeSetting(const Code& code, std::string_view name) {
    if (isInCapitals(name) || name.starts_with("block_size_") || name.starts_with("tile_size") ||
        name.starts_with("grid_size_"))
        return !isOfHostSystem(name);
    if (!contains(name, "_") || name.starts_with('_') || name.ends_with("_t"))
        return false;
    for (Index at = 0; at < code.size(); ++at) {
        const bool isVariable =
            code.text(at) == name && isAmong(code.text(at + 1), {"=", "+=", "-=", "++", "--", "[", ".", "->"});
        if (isVariable || (code.isName(at) && isOneEditApart(code.text(at), name)))
            return false;
    }
    return true;
}

} // namespace

void leadWithCause(const ScannedSource& source, const Adaptation* adaptation, CompileOutput& output) {
    constexpr std::size_t mostKept = 1;
    std::vector<Diagnostic>& all = output.diagnostics;
    const std::optional<Diagnostic> cause =
        output.succeeded ? std::nullopt : CauseFinder(source, adaptation, output).find();
    std::erase_if(all, [](const Diagnostic& each) { return each.file.starts_with(standInFolder); });
    for (Diagnostic& each : all) {
        each.message = replaceAll(each.message, std::string(standInFolder) + "prelude.h", "the standard library");
        std::erase_if(each.details, [](const std::string& detail) { return contains(detail, standInFolder); });
    }
    if (!cause)
        return;
    // The rest mostly follow from it, and the log has them all.
    std::size_t errors = 0;
    std::erase_if(all, [&](const Diagnostic& each) {
        const bool isRestated = each.file == cause->file && each.line == cause->line;
        return isRestated || !isError(each) || each.message.ends_with(adviceOfNvcc) ||
               contains(join(each.details, " "), "is a host variable") || ++errors > mostKept;
    });
    all.insert(all.begin(), *cause);
    output.log.insert(0, formatDiagnostic(*cause) + '\n');
}

void offerUndefinedNames(const ScannedSource& source, CompileOutput& output) {
    std::set<std::string> seen;
    for (Diagnostic& error : output.diagnostics) {
        const std::string name = error.message.ends_with("is undefined") ? undefinedNameIn(error) : "";
        if (name.empty() || !source.declarations.named(name).empty() || source.rangeOf(error).empty())
            continue;
        if (isBlank(name)) {
            error.message = fmt::format("{} is a blank, which is yet to be filled in", name);
        } else if (!contains(withoutSpaces(error.excerpt), name + '(') && seen.insert(name).second &&
                   looksLikeSetting(source.code, name)) {
            output.report.openFields.push_back({OpenFieldKind::Macro, name, {}, error.file, error.line});
            error.details.push_back(fmt::format("If {0} is a setting, give it a value: -D {0}=VALUE.", name));
        }
    }
}

} // namespace kp::adapt
