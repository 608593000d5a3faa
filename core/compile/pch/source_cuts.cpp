#include "core/compile/pch/source_cuts.h"

#include "core/base/error.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/source/directives.h"
#include "core/source/tokens.h"

#include <algorithm>
#include <unordered_set>

namespace kp {
namespace {

/// What follows these would be numbered, or sought, differently in a file of another name.
bool dependsOnItsFile(const Directive& directive) {
    return isAmong(directive.name(), {"line", "include_next"}) || parseUnsigned(directive.name());
}

bool startsWithGuard(std::span<const Token> tokens) {
    if (tokens.size() < 2)
        return false;
    const Directive test(tokens[0].text);
    const Directive definition(tokens[1].text);
    return test.name() == "ifndef" && definition.name() == "define" && definition.operand() == test.operand();
}

/// NVRTC might count such a line end, where we do not.
bool hasLoneCarriageReturn(std::string_view text) {
    for (auto at = text.find('\r'); at != npos; at = text.find('\r', at + 1)) {
        if (!text.substr(at).starts_with("\r\n"))
            return true;
    }
    return false;
}

/// Whether a directive can name the path, and NVRTC would spell it just so.
bool isPlainPath(const std::string& path) {
    return path.starts_with('/') && path.find_first_of("\"\\\r\n") == npos &&
           fs::path(path).lexically_normal().native() == path;
}

/// Follows one file's tokens, and knows whether it could end here.
class Position {
public:
    Position(std::span<const Token> tokens, bool canBeCut) : m_canBeCut(canBeCut) {
        m_isReadOnce = !tokens.empty() && Directive(tokens.front().text).isPragmaOnce();
        const auto rest = tokens.subspan(m_isReadOnce ? 1 : 0);
        m_guard = startsWithGuard(rest) ? &rest.front() : nullptr;
        const bool hasOnceInGuard = m_guard != nullptr && rest.size() > 2 && Directive(rest[2].text).isPragmaOnce();
        m_isReadOnce = m_isReadOnce || hasOnceInGuard;
        const auto asksForOnce = [](const Token& token) {
            return token.text == "\"once\"" || Directive(token.text).isPragmaOnce();
        };
        m_canBeCut = m_canBeCut && std::none_of(rest.begin() + (hasOnceInGuard ? 3 : 0), rest.end(), asksForOnce);
    }

    void passCode(std::string_view text) {
        m_brackets += static_cast<int>(text == "{" || text == "(") - static_cast<int>(text == "}" || text == ")");
        m_isAfterDeclaration = text == ";" || text == "}";
    }

    void pass(const Token& token, const Directive& directive) {
        if (&token == m_guard) {
            m_isInGuard = true;
        } else if (directive.opensCondition()) {
            ++m_conditions;
        } else if (directive.name() == "endif" && m_conditions > 0) {
            --m_conditions;
        } else if (directive.name() == "endif") {
            m_isInGuard = false;
        } else if ((directive.name().starts_with("el") && m_conditions == 0) || dependsOnItsFile(directive)) {
            m_canBeCut = false;
        }
    }

    bool allowsCut() const { return m_canBeCut && m_brackets == 0 && m_conditions == 0 && m_isAfterDeclaration; }
    bool isInGuard() const { return m_isInGuard; }
    bool isReadOnce() const { return m_isReadOnce; }

private:
    bool m_canBeCut;
    const Token* m_guard = nullptr;
    bool m_isReadOnce = false;
    bool m_isInGuard = false;
    bool m_isAfterDeclaration = true;
    int m_brackets = 0;
    int m_conditions = 0; ///< Without the guard.
};

class CutFinder {
public:
    CutFinder(const CompileRequest& request, SourceFiles& files, std::string seed)
        : m_request(request), m_files(files), m_fingerprint(std::move(seed)) {}

    std::vector<SourceCut> find() {
        m_isPastLibrary = hasOption(m_request.options, {"pre-include", "include"});
        m_visited.insert(m_request.sourcePath);
        walk({.path = m_request.sourcePath, .text = m_request.source}, true);
        return std::move(m_cuts);
    }

private:
    static constexpr std::size_t mostCuts = 100;
    static constexpr std::size_t mostHeaders = 100;
    static constexpr std::size_t mostHeaderBytes = 1U << 20U;

    void walk(CutFile file, bool isAtCleanPlace) {
        const std::string_view text = file.text;
        const std::vector<Token> tokens = tokenize(text);
        Position position(tokens, isAtCleanPlace && isPlainPath(file.path) && !hasLoneCarriageReturn(text));
        file.isReadOnce = position.isReadOnce();
        m_open.push_back(std::move(file));
        if (m_open.size() == 1 && m_isPastLibrary && position.allowsCut())
            addCut(0);
        for (const Token& token : tokens) {
            if (token.kind != TokenKind::Directive) {
                position.passCode(token.text);
                continue;
            }
            const Directive directive(token.text);
            position.pass(token, directive);
            m_open.back().isInGuard = position.isInGuard();
            const auto start = static_cast<std::size_t>(token.text.data() - text.data());
            const std::size_t end = std::min(start + token.text.size(), text.size());
            if (directive.name() == "include")
                follow(directive, start, end, position.allowsCut());
            if (m_isPastLibrary && position.allowsCut())
                addCut(end);
        }
        advanceTo(text.size());
        m_open.pop_back();
    }

    /// Whatever is not a header of the user's, named in quotes, counts as a library.
    void follow(const Directive& include, std::size_t start, std::size_t end, bool isAtCleanPlace) {
        std::optional<CutFile> header;
        const auto named = include.operands().size() == 1 ? include.header() : std::nullopt;
        if (named && named->isQuoted && m_visited.size() <= mostHeaders)
            header = seek(named->name);
        if (header && !m_visited.insert(header->path).second)
            return;
        m_headerBytes += header ? header->text.size() : 0;
        if (!header || m_headerBytes > mostHeaderBytes) {
            m_isPastLibrary = true;
            return;
        }
        advanceTo(end);
        m_open.back().headEnd = start;
        walk(std::move(*header), isAtCleanPlace);
    }

    std::optional<CutFile> seek(std::string_view name) {
        std::vector<fs::path> folders = m_request.options.includeFolders;
        folders.insert(folders.begin(), fs::path(m_open.back().path).parent_path());
        CutFile header;
        header.soughtAt.reserve(folders.size());
        try {
            for (const fs::path& folder : folders) {
                header.path = header.soughtAt.emplace_back(folder / name);
                if (const std::string* text = m_files.text(header.path)) {
                    header.text = *text;
                    return header;
                }
            }
        } catch (const Error&) { // The compile will meet the same file, and report it.
            return std::nullopt;
        }
        return std::nullopt;
    }

    void advanceTo(std::size_t offset) {
        CutFile& file = m_open.back();
        const std::string_view passed = file.text.substr(file.tailStart, offset - file.tailStart);
        m_fingerprint = ListHasher().add(m_fingerprint).add(file.path).add(passed).hex();
        file.headEnd = file.tailStart = offset;
    }

    void addCut(std::size_t offset) {
        m_isPastLibrary = false;
        if (m_cuts.size() == mostCuts)
            return;
        advanceTo(offset);
        m_cuts.push_back({m_fingerprint, m_open});
    }

    const CompileRequest& m_request;
    SourceFiles& m_files;
    std::string m_fingerprint;
    std::vector<CutFile> m_open;
    std::unordered_set<std::string> m_visited;
    std::size_t m_headerBytes = 0;
    bool m_isPastLibrary = false; ///< Since the last cut.
    std::vector<SourceCut> m_cuts;
};

std::string headPath(const CutFile& file) {
    return file.path + ".kernelpad-head";
}

std::string headText(const CutFile& file, const CutFile* included) {
    std::string text = fmt::format("#line 1 \"{}\"\n{}", file.path, file.text.substr(0, file.headEnd));
    if (included != nullptr)
        text += fmt::format("#include \"{}\"", headPath(*included));
    // The tail takes the guard to be open, so it is an error if the head finds otherwise.
    return text + (file.isInGuard ? "\n\n#else\n#error\n#endif\n" : "\n\n");
}

std::string tailText(const CutFile& file) {
    const auto line = 1 + std::count(file.text.begin(), file.text.begin() + file.tailStart, '\n');
    return fmt::format("{}#line {} \"{}\"\n{}", file.isInGuard ? "#if 1\n" : "", line, file.path,
                       file.text.substr(file.tailStart));
}

} // namespace

std::vector<SourceCut> findCuts(const CompileRequest& request, SourceFiles& files, const std::string& seed) {
    return CutFinder(request, files, seed).find();
}

SplitSource splitAt(const SourceCut& cut) {
    const std::vector<CutFile>& files = cut.files;
    SplitSource split{.headProgram = fmt::format("#include \"{}\"\n#pragma nv_hdrstop\n", headPath(files.front()))};
    std::string tailIncludes;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const CutFile& file = files[index];
        split.heads.push_back({headPath(file), headText(file, index + 1 < files.size() ? &files[index + 1] : nullptr)});
        if (index == 0)
            continue;
        split.tails.push_back({file.path + ".kernelpad-tail", tailText(file)});
        tailIncludes.insert(0, fmt::format("#include \"{}\"\n", split.tails.back().path.string()));
    }
    split.wholeProgram = split.headProgram + tailIncludes + tailText(files.front());
    return split;
}

} // namespace kp
