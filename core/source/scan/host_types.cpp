#include "core/source/scan/host_types.h"

#include "core/base/text.h"

namespace kp::scan {
namespace {

constexpr int deepestType = 40;
constexpr std::size_t longestText = 2'000;

std::string typeOfNumber(std::string_view spelled) {
    const std::string text = toLower(spelled);
    if (!text.starts_with("0x") && text.find_first_of(".e") != std::string::npos)
        return text.ends_with('f') ? "float" : "double";
    return std::string(contains(text, "u") ? "unsigned " : "") +
           (contains(text, "ll") ? "long long" : (contains(text, "l") ? "long" : "int"));
}

bool isSingleWord(std::string_view text) {
    return std::all_of(text.begin(), text.end(), isIdentifierCharacter);
}

/// "uint16_t" and the like.
std::optional<ArithmeticType> fixedWidthType(std::string_view name) {
    const bool isUnsigned = name.starts_with('u');
    name.remove_prefix(isUnsigned ? 1 : 0);
    if (!isAmong(name, {"int8_t", "int16_t", "int32_t", "int64_t"}))
        return std::nullopt;
    const auto bits = parseUnsigned(name.substr(3, name.size() - 5)).value_or(0);
    return ArithmeticType{.bytes = static_cast<unsigned>(bits / 8), .isUnsigned = isUnsigned};
}

} // namespace

std::optional<ArithmeticType> ArithmeticType::named(Lexemes words) {
    ArithmeticType type;
    for (const Lexeme& word : words) {
        const std::string_view text = word.text;
        type.isUnsigned = type.isUnsigned || isAmong(text, {"unsigned", "uint", "ushort", "uchar", "ulong", "size_t"});
        type.isReal = type.isReal || text == "float" || text == "double";
        if (isAmong(text, {"char", "uchar", "bool"}))
            type.bytes = 1;
        else if (text == "short" || text == "ushort")
            type.bytes = 2;
        else if (isAmong(text, {"int", "unsigned", "signed", "uint", "float"}))
            type.bytes = type.bytes == 0 ? 4 : type.bytes;
        else if (isAmong(text, {"long", "ulong", "double", "size_t", "ssize_t", "ptrdiff_t"}))
            type.bytes = 8;
        else if (const auto fixed = fixedWidthType(text))
            type = *fixed;
        else if (!isAmong(text, {"const", "constexpr", "static", "inline", "volatile", "std", "::"}))
            return std::nullopt;
    }
    return type.bytes > 0 ? std::optional(type) : std::nullopt;
}

std::optional<std::vector<std::string>> HostTypes::templateArguments(const FramePointer& frame) const {
    const std::vector<TemplateParameter> parameters = templateParametersOf(m_code, *frame->declaration);
    const std::size_t stated = frame->call->templateArguments ? frame->call->templateArguments->size() : 0;
    const bool endsInPack = !parameters.empty() && parameters.back().isPack;
    if ((stated > parameters.size() && !endsInPack) || (endsInPack && stated < parameters.size()))
        return std::nullopt;
    std::vector<std::string> arguments;
    for (std::size_t index = 0; index < std::max(stated, parameters.size()); ++index) {
        auto argument = givenArgument(frame, index, 0);
        if (!argument) {
            const auto hasDefault = [](const TemplateParameter& each) { return !each.defaultValue.empty(); };
            const bool isDefaulted =
                index >= stated && !m_code.has(frame->declaration->parameters, parameters[index].name) &&
                std::all_of(parameters.begin() + static_cast<std::ptrdiff_t>(index), parameters.end(), hasDefault);
            return isDefaulted ? std::optional(arguments) : std::nullopt;
        }
        arguments.push_back(std::move(*argument));
    }
    return arguments;
}

std::optional<std::string> HostTypes::givenArgument(const FramePointer& frame, std::size_t index, int depth) const {
    if (!frame->call)
        return std::nullopt;
    const auto& stated = frame->call->templateArguments;
    if (stated && index < stated->size())
        return resolve({(*stated)[index], frame->caller}, depth + 1);
    return deduce(frame, templateParametersOf(m_code, *frame->declaration).at(index).name, depth + 1);
}

std::optional<std::string> HostTypes::resolve(const Expression& expression, int depth) const {
    const Range range = expression.range;
    if (depth > deepestType || range.empty() || !m_scope.spend(range.size()))
        return std::nullopt;
    std::string text;
    for (Index at = range.begin; at < range.end && text.size() < longestText; ++at) {
        const bool isFree = m_code.isName(at) && !m_code.isMember(at) && m_code.text(at - 1) != "::";
        const auto word = isFree ? resolveName(at, expression.frame, depth) : std::string(m_code.text(at));
        if (!word || *word == "...")
            return std::nullopt;
        if (!text.empty() && (m_code[at].followsSpace || (isIdentifierCharacter(text.back()) && m_code.isName(at))))
            text += ' ';
        text += *word;
    }
    return text.size() < longestText && !contains(text, "\n") ? std::optional(text) : std::nullopt;
}

std::optional<std::string> HostTypes::resolveName(Index at, const FramePointer& frame, int depth) const {
    const std::string_view name = m_code.text(at);
    const auto variable = m_scope.variableAt(at, frame);
    if (variable && (variable->isLocal || variable->frame->declaration->parent)) {
        const Declarator& declarator = variable->declarator;
        if (declarator.isAlias) {
            const auto type = typeOfVariable(*variable, depth + 1);
            return type ? std::optional(type->spell()) : std::nullopt;
        }
        const bool isKnown = declarator.isConstant && !variable->isParameter;
        const auto value = isKnown ? resolve({declarator.initializer, variable->frame}, depth + 1) : std::nullopt;
        return value && !isSingleWord(*value) ? '(' + *value + ')' : value;
    }
    const Declarations& declarations = m_scope.declarations();
    for (const Declaration* owner = frame->declaration; owner != nullptr;
         owner = owner->parent ? &declarations[*owner->parent] : nullptr) {
        const std::vector<TemplateParameter> parameters = templateParametersOf(m_code, *owner);
        for (std::size_t index = 0; index < parameters.size(); ++index) {
            if (parameters[index].name != name)
                continue;
            const bool isCalled =
                frame->call && (owner == frame->declaration || m_code.text(frame->call->nameAt) == owner->name());
            if (!isCalled || parameters[index].isPack)
                return std::nullopt;
            const bool isStated = frame->call->templateArguments && index < frame->call->templateArguments->size();
            auto value = isStated || m_code.has(owner->parameters, name)
                             ? givenArgument(frame, index, depth)
                             : resolve({parameters[index].defaultValue, frame}, depth + 1);
            const bool isType =
                isAmong(m_code.text(parameters[index].written.begin), {"typename", "class", "template"});
            return value && !isType && !isSingleWord(*value) ? '(' + *value + ')' : value;
        }
    }
    const auto declared = declarations.named(name);
    const bool isUnique = declared.size() == 1 && !declarations[declared[0]].parent;
    return (isUnique ? declarations[declared[0]].scope : "") + std::string(name);
}

std::optional<std::string> HostTypes::deduce(const FramePointer& frame, std::string_view name, int depth) const {
    const auto& arguments = frame->call->arguments;
    const std::vector<Range> parameters = m_code.split(frame->declaration->parameters);
    for (std::size_t index = 0; arguments && index < std::min(parameters.size(), arguments->size()); ++index) {
        const std::vector<Declarator> declarators = m_code.has(parameters[index], name)
                                                        ? readDeclarators(m_code, parameters[index])
                                                        : std::vector<Declarator>();
        auto type = declarators.empty() ? std::nullopt : typeOf({(*arguments)[index], frame->caller}, depth + 1);
        if (!type)
            continue;
        const Declarator& parameter = declarators[0];
        const Type pattern = Type::read(m_code.lexemesOf(parameter.type));
        type->pointers -= parameter.pointers + std::min(parameter.extents, 1);
        const bool isByValue = parameter.pointers + parameter.extents + type->pointers == 0;
        type->isConst = type->isConst && !isByValue && !(pattern.isConst && type->pointers == 0);
        if (type->pointers >= 0 && pattern.base == name)
            return type->spell();
        // `Matrix<T>` against `Matrix<float>`.
        const std::size_t opening = pattern.base.find('<');
        if (type->pointers == 0 && opening != std::string::npos && type->base.ends_with('>') &&
            withoutSpaces(pattern.base.substr(opening)) == '<' + std::string(name) + '>' &&
            type->base.starts_with(pattern.base.substr(0, opening + 1)) && !contains(type->base, ","))
            return type->base.substr(opening + 1, type->base.size() - opening - 2);
    }
    return std::nullopt;
}

HostTypes::Type HostTypes::Type::read(Lexemes words) {
    Type type;
    std::vector<Lexeme> base;
    int depth = 0;
    for (const Lexeme& word : words) {
        depth += static_cast<int>(word.text == "<") - static_cast<int>(word.text == ">");
        if (depth == 0 && word.text == "*")
            ++type.pointers;
        else if (depth == 0 && word.text == "const")
            type.isConst = type.isConst || type.pointers == 0;
        else if (depth > 0 || word.text == "typename" ||
                 !(isSpecifier(word.text) || isAmong(word.text, {"&", "__restrict__"})))
            base.push_back(word);
    }
    type.base = scan::spell(base);
    return type;
}

std::string HostTypes::Type::spell() const {
    return (isConst ? "const " : "") + base + std::string(pointers, '*');
}

std::optional<HostTypes::Type> HostTypes::typeNamed(const Expression& type, int depth) const {
    const auto text = resolve(type, depth + 1);
    return text ? std::optional(Type::read(lex(*text))) : std::nullopt;
}

/// Of an alias, the type that it stands for.
std::optional<HostTypes::Type> HostTypes::typeOfVariable(const Variable& variable, int depth) const {
    const Declarator& declarator = variable.declarator;
    if (declarator.type.empty())
        return typeNamed({declarator.initializer, variable.frame}, depth);
    if (m_code.has(declarator.type, "auto"))
        return variable.isParameter ? std::nullopt : typeOf({declarator.initializer, variable.frame}, depth + 1);
    auto type = declarator.extents > 1 ? std::nullopt : typeNamed({declarator.type, variable.frame}, depth);
    if (type)
        type->pointers += declarator.pointers + declarator.extents;
    return type;
}

std::optional<HostTypes::Type> HostTypes::typeOf(const Expression& value, int depth) const {
    const auto [begin, end] = value.range;
    if (depth > deepestType || value.range.empty() || !m_scope.spend())
        return std::nullopt;
    const std::string_view first = m_code.text(begin);
    if (m_code[begin].kind == LexemeKind::Number)
        return end == begin + 1 ? std::optional(Type{typeOfNumber(first)}) : std::nullopt;
    if (first == "(" && m_code.after(begin) == end)
        return typeOf({m_code.inside(begin), value.frame}, depth + 1);
    if (first == "(") {
        const bool isCast = m_code[m_code.after(begin)].kind != LexemeKind::Sign ||
                            m_code.text(m_code.after(begin) - 2) == "*" || m_code.text(m_code.after(begin)) == "(";
        return isCast ? typeNamed({m_code.inside(begin), value.frame}, depth) : std::nullopt;
    }
    if (first == "&" || first == "*" || first == "-") {
        auto type = typeOf({{begin + 1, end}, value.frame}, depth + 1);
        if (type)
            type->pointers += static_cast<int>(first == "&") - static_cast<int>(first == "*");
        return type && type->pointers >= 0 ? type : std::nullopt;
    }
    return m_code.isName(begin) ? typeOfNamed(value, depth) : std::nullopt;
}

/// Of an expression that starts with a name.
std::optional<HostTypes::Type> HostTypes::typeOfNamed(const Expression& value, int depth) const {
    const auto [begin, end] = value.range;
    const Index nameEnd = std::min(m_code.afterQualifiedName(begin), end);
    const auto pointerTo = [](std::optional<Type> type) {
        if (type)
            ++type->pointers;
        return type;
    };
    if (m_code.text(begin).ends_with("_cast") && m_code.text(begin + 1) == "<")
        return typeNamed({{begin + 2, nameEnd - 1}, value.frame}, depth);
    if (m_code.text(nameEnd - 1) == "raw_pointer_cast")
        return typeOf({m_code.inside(nameEnd), value.frame}, depth + 1);
    if (isAmong(m_code.text(begin + 2), {"data_ptr", "data", "const_data_ptr", "mutable_data_ptr"})) { // A tensor's.
        if (const auto argumentsEnd = m_code.afterAngles(begin + 3))
            return pointerTo(typeNamed({{begin + 4, *argumentsEnd - 1}, value.frame}, depth));
    }
    const auto variable = m_scope.variableAt(begin, value.frame);
    if (!variable || variable->declarator.isAlias) { // `Sum<float>()`
        const auto declared = m_scope.declarations().named(m_code.text(begin));
        const bool isType =
            variable || (!declared.empty() && m_scope.declarations()[declared[0]].kind == DeclarationKind::Type);
        const bool isConstructed =
            (isType || m_code.text(nameEnd) == "{") && nameEnd < end && m_code.after(nameEnd) == end;
        return isConstructed ? typeNamed({{begin, nameEnd}, value.frame}, depth) : std::nullopt;
    }
    auto type = typeOfVariable(*variable, depth + 1);
    Index at = begin + 1;
    for (; type && at < end && m_code.text(at) == "[" && type->pointers > 0; at = m_code.after(at))
        --type->pointers;
    if (!type || at >= end || (type->pointers > 0 && m_code.text(at) == "+"))
        return type;
    const std::size_t vector = type->base.find("vector<");
    if (vector == std::string::npos || m_code.text(at + 1) != "data" || contains(type->base, ","))
        return std::nullopt;
    const std::string element = type->base.substr(vector + std::string_view("vector<").size());
    return pointerTo(Type::read(lex(std::string_view(element).substr(0, element.size() - 1))));
}

} // namespace kp::scan
