#include "core/source/scan/preprocessor.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/source/directives.h"
#include "core/source/plain_characters.h"
#include "core/source/scan/constant_expression.h"

namespace kp::scan {
namespace {

Lexeme truthValue(bool value) {
    return {.text = value ? "1" : "0", .kind = LexemeKind::Number};
}

class Preprocessor {
public:
    Preprocessor(const PreprocessorSetup& setup, Unit& unit) : m_setup(setup), m_unit(unit) {}

    void read(const std::string& path, std::string_view source) {
        for (const std::string& macro : m_setup.macros)
            m_unit.macros.define(macro);
        open(path, source);
        m_unit.lexemes.reserve(m_unit.files.front().lexemes.size() * 3 / 2); // Macros add some.
        Expander expander(m_unit.macros, [this] { return nextActive(); });
        while (const auto lexeme = expander.next())
            m_unit.lexemes.push_back(*lexeme);
    }

private:
    struct OpenFile {
        Index file = 0;
        std::size_t conditionsBefore = 0;
        std::size_t at = 0;
    };

    struct Condition {
        bool isActive = false;
        bool isDecided = false; ///< No later branch can be taken.
        bool isDoubtful = false;
    };

    bool isActive() const { return m_conditions.empty() || m_conditions.back().isActive; }
    bool isDoubtful() const { return !m_conditions.empty() && m_conditions.back().isDoubtful; }

    void open(const std::string& path, std::string_view text) {
        const auto [known, isNew] = m_indices.try_emplace(path, static_cast<Index>(m_unit.files.size()));
        const Index file = known->second;
        if (isNew)
            m_unit.files.emplace_back(path, text, file);
        const auto guard = m_guards.find(file);
        if (m_readOnce.contains(file) || (guard != m_guards.end() && m_unit.macros.find(guard->second)))
            return;
        if (m_open.size() > limits::scannedNesting)
            throw badInput("Includes nest deeper than the limit of {}.", limits::scannedNesting);
        m_unit.macros.spend(m_unit.files[file].lexemes.size() + 1);
        m_open.push_back({file, m_conditions.size()});
    }

    std::optional<Lexeme> nextActive() {
        while (!m_open.empty()) {
            OpenFile& top = m_open.back();
            const std::vector<Lexeme>& lexemes = m_unit.files[top.file].lexemes;
            if (top.at == lexemes.size()) {
                m_conditions.resize(top.conditionsBefore);
                m_open.pop_back();
                continue;
            }
            Lexeme lexeme = lexemes[top.at++];
            lexeme.isDoubtful = isDoubtful();
            if (lexeme.kind == LexemeKind::Directive)
                obey(lexeme);
            else if (isActive())
                return lexeme;
        }
        return std::nullopt;
    }

    void obey(const Lexeme& directive) {
        const Directive words(directive.text);
        const std::string_view name = words.name();
        const Lexemes rest = words.operands();
        m_unit.macros.spend(rest.size() + 1);
        if (words.joinedText())
            m_unit.joinedLines.push_back(words.joinedText());
        if (isAmong(name, {"if", "ifdef", "ifndef", "elif", "else", "endif"}))
            branch(directive, name, rest);
        else if (!isActive() || rest.empty())
            return;
        else if (name == "define")
            m_unit.macros.define(rest);
        else if (name == "undef")
            m_unit.macros.undefine(rest[0].text);
        else if (words.isPragmaOnce())
            m_readOnce.insert(directive.file);
        else if (name == "include")
            include(directive, words);
    }

    void branch(const Lexeme& directive, std::string_view name, Lexemes rest) {
        if (name.starts_with("if"))
            m_conditions.push_back({.isDecided = !isActive(), .isDoubtful = isDoubtful()});
        if (m_conditions.size() == m_open.back().conditionsBefore)
            return;
        const bool isOutermost = m_conditions.size() == m_open.back().conditionsBefore + 1;
        if (isOutermost)
            followGuard(directive, name, rest);
        if (name == "endif") {
            m_conditions.pop_back();
            return;
        }
        m_sawUnknown = false;
        Condition& condition = m_conditions.back();
        condition.isActive = !condition.isDecided && holds(name, rest);
        condition.isDecided = condition.isDecided || condition.isActive;
        const bool isGuard = isOutermost && m_guards.contains(directive.file);
        condition.isDoubtful = condition.isDoubtful || (m_sawUnknown && !isGuard);
    }

    /// An #ifndef that opens a file is taken for its guard until that proves wrong.
    void followGuard(const Lexeme& directive, std::string_view name, Lexemes rest) {
        const bool endsFile = directive.first + 1 == m_unit.files[directive.file].lexemes.size();
        if (name == "ifndef" && directive.first == 0 && directive.file != 0 && !rest.empty())
            m_guards[directive.file] = rest[0].text;
        else if (name != "endif" || !endsFile)
            m_guards.erase(directive.file);
    }

    bool holds(std::string_view name, Lexemes rest) {
        if (name == "ifdef" || name == "ifndef")
            return !rest.empty() && isDefined(rest[0].text) == (name == "ifdef");
        if (name == "else")
            return true;
        const std::vector<Lexeme> expression = Expander::expand(m_unit.macros, withQuestionsAnswered(rest));
        const auto value = evaluate(expression, [&](std::size_t& at) {
            isDefined(expression[at++].text);
            return std::int64_t{0};
        });
        m_sawUnknown = m_sawUnknown || !value;
        return value && toReal(*value) != 0;
    }

    bool isDefined(std::string_view name) {
        if (m_unit.macros.find(name) || name == "__has_include")
            return true;
        m_sawUnknown = true;
        if (!m_setup.isLibraryMacro(name))
            return false;
        m_unit.testedLibraryMacros.insert(name);
        return true;
    }

    /// Replaces `defined X`, `__has_include(...)` and the like, whose operands must not be expanded.
    std::vector<Lexeme> withQuestionsAnswered(Lexemes words) {
        std::vector<Lexeme> answered;
        for (auto word = words.begin(); word != words.end(); ++word) {
            if ((word->text != "defined" && !word->text.starts_with("__has_")) || word + 1 == words.end()) {
                answered.push_back(*word);
                continue;
            }
            const std::string_view question = word->text;
            Lexemes operand(++word, 1);
            if (word->text == "(") {
                const auto end =
                    std::find_if(word, words.end() - 1, [](const Lexeme& each) { return each.text == ")"; });
                operand = end == word ? Lexemes() : Lexemes(word + 1, end);
                word = end;
            }
            m_sawUnknown = m_sawUnknown || question != "defined";
            answered.push_back(truthValue(question == "defined" ? !operand.empty() && isDefined(operand[0].text)
                                                                : question == "__has_include" && exists(operand)));
        }
        return answered;
    }

    FoundHeader find(const HeaderName& header) const {
        return m_setup.findHeader(header.name, header.isQuoted, m_unit.files[m_open.back().file].path);
    }

    bool exists(Lexemes operand) const {
        const auto header = HeaderName::parse(spell(operand));
        const HeaderKind kind = header ? find(*header).kind : HeaderKind::Missing;
        return kind != HeaderKind::Missing && kind != HeaderKind::Standard;
    }

    void include(const Lexeme& directive, const Directive& words) {
        auto header = words.header();
        if (!header)
            header = HeaderName::parse(spell(Expander::expand(m_unit.macros, words.operands())));
        if (!header)
            return;
        const FoundHeader found = find(*header);
        m_unit.includes.push_back({directive, std::move(header->name), header->isQuoted, found.kind});
        if (found.kind == HeaderKind::Own)
            open(found.path, *found.text);
        for (const std::string& macro : found.macros)
            m_unit.macros.define(macro);
    }

    const PreprocessorSetup& m_setup;
    Unit& m_unit;
    std::vector<OpenFile> m_open;
    std::vector<Condition> m_conditions;
    std::unordered_map<std::string, Index> m_indices;
    std::unordered_map<Index, std::string_view> m_guards;
    std::set<Index> m_readOnce;
    bool m_sawUnknown = false; ///< In the condition being decided.
};

} // namespace

ScannedFile::ScannedFile(std::string filePath, std::string_view original, Index index)
    : path(std::move(filePath)), lines("") {
    std::string given(original);
    for (auto at = given.find('\r'); at != std::string::npos; at = given.find('\r', at + 1)) {
        if (given[at + 1] != '\n')
            given[at] = '\n';
    }
    text = withPlainCharacters(given);
    lexemes = lex(text, index);
    lines = LineTable(text);
    if (text != given) {
        const auto first = std::mismatch(text.begin(), text.end(), given.begin(), given.end()).first;
        firstTypographicLine = 1 + static_cast<int>(std::count(text.begin(), first, '\n'));
    }
}

int Unit::lineOf(const Lexeme& lexeme) const {
    const ScannedFile& file = files[lexeme.file];
    return file.lines.lineOf(file.lexemes[lexeme.first].text);
}

void preprocess(const std::string& path, std::string_view source, const PreprocessorSetup& setup, Unit& unit) {
    Preprocessor(setup, unit).read(path, source);
}

} // namespace kp::scan
