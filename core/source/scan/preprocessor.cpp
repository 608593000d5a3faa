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

/// The scan's integers have a sign, so one past their range is compared as a real number.
Constant asInConditions(const Constant& literal) {
    const auto* integer = std::get_if<std::int64_t>(&literal);
    return integer != nullptr && *integer < 0 ? static_cast<double>(static_cast<std::uint64_t>(*integer)) : literal;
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
        std::vector<std::size_t> unknownNames; ///< Among the unit's.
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
            m_unit.macros.undefine(*m_undefined.insert(rest[0].text).first);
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
            for (const std::size_t index : m_conditions.back().unknownNames) {
                m_unit.unknownNames[index].endInFile = directive.first;
                m_unit.unknownNames[index].taken.end = static_cast<Index>(m_unit.lexemes.size());
            }
            m_conditions.pop_back();
            return;
        }
        m_sawUnknown = false;
        m_directive = directive;
        Condition& condition = m_conditions.back();
        condition.isActive = !condition.isDecided && holds(name, restate(name, rest));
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

    bool isAnsweredAsNvcc() const { return !m_setup.isForNvrtc || !m_unit.files[m_directive.file].knowsNvrtc; }

    std::vector<Lexeme> restate(std::string_view name, Lexemes words) {
        std::vector<Lexeme> restated(words.begin(), words.end());
        bool isChanged = false;
        for (auto word = restated.begin(); word != restated.end() && isAnsweredAsNvcc(); ++word) {
            const auto before = std::find_if(std::reverse_iterator(word), restated.rend(),
                                             [](const Lexeme& each) { return each.text != "("; });
            const bool isAsked = name.ends_with("def") || (before != restated.rend() && before->text == "defined");
            if (word->text == "__NVCC__" || (isAsked && isAmong(word->text, {"__GNUC__", "__GNUG__"}))) {
                word->text = "__CUDACC__";
                isChanged = true;
            } else if (const auto end = std::ranges::find(word, restated.end(), ")", &Lexeme::text);
                       word->text == "__has_include" && end != restated.end() && end - word > 2 &&
                       onlyNvccHas({word + 2, end})) {
                *word = truthValue(true);
                word->followsSpace = true;
                word = restated.erase(word + 1, end + 1) - 1;
                isChanged = true;
            }
        }
        if (isChanged && m_setup.isForNvrtc)
            m_unit.restatedConditions[{m_directive.file, m_directive.first}] =
                fmt::format("#{} {}", name, spell(restated));
        return restated;
    }

    bool onlyNvccHas(Lexemes operand) const {
        const auto header = HeaderName::parse(spell(operand));
        if (!header)
            return false;
        const FoundHeader found = find(*header);
        return found.isInstalled ||
               (found.kind == HeaderKind::Standard && !isAmong(header->name, {"conio.h", "intrin.h"}));
    }

    bool holds(std::string_view name, Lexemes rest) {
        if (name == "ifdef" || name == "ifndef")
            return !rest.empty() && isDefined(rest[0].text) == (name == "ifdef");
        if (name == "else")
            return true;
        const auto value = valueOf(Expander::expand(m_unit.macros, withQuestionsAnswered(rest)));
        m_sawUnknown = m_sawUnknown || !value;
        return value && toReal(*value) != 0;
    }

    std::optional<Constant> valueOf(std::vector<Lexeme> expression) {
        for (Lexeme& word : expression) {
            if (word.kind == LexemeKind::Number)
                word.kind = LexemeKind::Name; // So that it is read below.
        }
        return evaluate(expression, [&](std::size_t& at) -> std::optional<Constant> {
            const Lexeme& word = expression[at++];
            if (!isIdentifier(word.text)) {
                const Lexeme number{.text = word.text, .kind = LexemeKind::Number};
                const auto value = evaluate({&number, 1}, {});
                return value ? std::optional(asInConditions(*value)) : value;
            }
            const auto text = systemMacro(word.text, true);
            return text ? valueOf(lex(*text)) : std::int64_t{0};
        });
    }

    bool isDefined(std::string_view name) {
        return m_unit.macros.find(name) || name == "__has_include" || systemMacro(name, false);
    }

    std::optional<std::string_view> systemMacro(std::string_view name, bool isValueUsed) {
        m_sawUnknown = true;
        if (m_undefined.contains(name) || m_unit.macros.find(name))
            return std::nullopt;
        const auto text = m_setup.findSystemMacro(name, m_unit.includes);
        if (text)
            m_unit.testedSystemMacros.insert(name);
        else if (isAnsweredAsNvcc())
            noteUnknown(name, isValueUsed);
        return text;
    }

    void noteUnknown(std::string_view name, bool isValueUsed) {
        std::vector<std::size_t>& noted = m_conditions.back().unknownNames;
        // `defined(X) && X > 1` makes no use of a value that X lacks.
        if (std::ranges::any_of(noted, [&](std::size_t each) { return m_unit.unknownNames[each].name == name; }))
            return;
        const std::vector<Lexeme>& lexemes = m_unit.files[m_directive.file].lexemes;
        const Directive next(m_directive.first + 1 < lexemes.size() ? lexemes[m_directive.first + 1].text : "");
        const bool hasDefault = next.name() == "define" && next.operand() == name;
        if (hasDefault && next.operands().size() == 1) // An include guard.
            return;
        noted.push_back(m_unit.unknownNames.size());
        const auto here = static_cast<Index>(m_unit.lexemes.size());
        m_unit.unknownNames.push_back({std::string(name),
                                       m_directive,
                                       isValueUsed,
                                       hasDefault,
                                       m_unit.includes.size(),
                                       m_directive.first,
                                       {here, here}});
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
        m_unit.includes.push_back(
            {directive, std::move(header->name), header->isQuoted, found.kind, found.isInstalled});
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
    std::set<std::string_view> m_undefined;
    Lexeme m_directive;        ///< The condition being decided.
    bool m_sawUnknown = false; ///< In that.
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
    knowsNvrtc = contains(text, "__CUDACC_RTC__");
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
