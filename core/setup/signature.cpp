#include "core/setup/signature.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/setup/launch_setup.h"
#include "core/source/tokens.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

/// Far over the 32,764 bytes that a kernel can take, and low enough that no product of sizes overflows.
constexpr std::uint64_t largestTypeBytes = 1U << 20U;
constexpr int deepestNesting = 16;

struct AlignedType {
    Type type;
    std::uint64_t alignment = 1;
};

std::optional<Scalar> scalarNamed(std::string_view name) {
    using enum Scalar;
    // clang-format off
    constexpr auto aliases = std::to_array<std::pair<std::string_view, Scalar>>({
        {"char", I8}, {"uchar", U8}, {"byte", U8}, {"short", I16}, {"ushort", U16}, {"int", I32}, {"uint", U32},
        {"long", I64}, {"ulong", U64}, {"longlong", I64}, {"ulonglong", U64}, {"size_t", U64}, {"ptrdiff_t", I64},
        {"half", F16}, {"__half", F16}, {"__nv_bfloat16", BF16}, {"nv_bfloat16", BF16}, {"float", F32}, {"double", F64},
    });
    // clang-format on
    const auto* alias = std::find_if(aliases.begin(), aliases.end(), [&](auto& each) { return each.first == name; });
    if (alias != aliases.end())
        return alias->second;
    return enumNamed<Scalar>(name.ends_with("_t") ? name.substr(0, name.size() - 2) : name);
}

std::optional<AlignedType> typeNamed(const std::string& name) {
    if (name == "void")
        return AlignedType{{.name = name}};
    if (const auto scalar = scalarNamed(name))
        return AlignedType{Type::ofScalar(*scalar, name), sizeOf(*scalar)};
    if (const auto number = Type::ofLibraryFloat(name))
        return AlignedType{*number, number->size};
    const std::string stem = name == "dim3" ? "uint" : name.substr(0, name.size() - 1);
    const auto lane = scalarNamed(stem);
    if (!lane || name.back() < '1' || name.back() > '4')
        return std::nullopt;
    const std::uint64_t lanes = name.back() - '0';
    Type vector{.kind = TypeKind::Struct, .name = name, .size = lanes * sizeOf(*lane)};
    for (std::uint64_t index = 0; index < lanes; ++index)
        vector.members.push_back({std::string(1, "xyzw"[index]), Type::ofScalar(*lane, stem), index * sizeOf(*lane)});
    return AlignedType{vector, lanes == 3 ? sizeOf(*lane) : std::min<std::uint64_t>(vector.size, 16)};
}

std::uint64_t roundedUp(std::uint64_t bytes, std::uint64_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

class DeclarationReader {
public:
    explicit DeclarationReader(std::string_view text) : m_tokens(tokenize(text)) {}

    Parameter readWhole() {
        AlignedType declared = readBase();
        std::string name = readDeclarator(declared);
        if (!peek().empty())
            throw badInput("{} was not expected.", quote(peek()));
        return {std::move(name), std::move(declared.type)};
    }

private:
    std::string_view peek() const { return m_next < m_tokens.size() ? m_tokens[m_next].text : ""; }
    std::string take() { return std::string(peek().empty() ? "" : m_tokens[m_next++].text); }
    bool accept(std::string_view word) { return peek() == word && !take().empty(); }

    void expect(std::string_view word) {
        if (!accept(word))
            throw badInput("{} is missing.", quote(word));
    }

    void countLevel() {
        if (++m_depth > deepestNesting)
            throw badInput("The type is nested too deeply.");
    }

    /// Returns whether one of them was const.
    bool skipQualifiers() {
        bool isConst = false;
        while (isAmong(peek(), {"const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__"}))
            isConst = take() == "const" || isConst;
        return isConst;
    }

    /// "unsigned long long", in any order.
    std::optional<AlignedType> readInteger() {
        std::vector<std::string> words;
        while (isAmong(peek(), {"signed", "unsigned", "char", "short", "int", "long", "__int128"}))
            words.push_back(take());
        if (words.empty())
            return std::nullopt;
        const auto has = [&](const char* word) { return std::count(words.begin(), words.end(), word) > 0; };
        std::size_t bytes = 4;
        for (const auto& [word, size] : {std::pair{"long", 8}, {"short", 2}, {"char", 1}, {"__int128", 16}})
            bytes = has(word) ? size : bytes;
        const Scalar scalar = integerOfSize(bytes, !has("unsigned")).value_or(Scalar::I32);
        return AlignedType{Type::ofScalar(scalar, join(words, " ")), bytes};
    }

    AlignedType readStruct() {
        countLevel();
        AlignedType whole{{.kind = TypeKind::Struct, .name = isIdentifier(peek()) ? take() : "struct"}};
        if (!accept("{"))
            throw badInput("Write the struct's fields out, as in 'struct {{ int n; float* data; }} view'.");
        do {
            const AlignedType base = readBase();
            do {
                addField(whole, base);
            } while (accept(","));
            expect(";");
        } while (!accept("}"));
        whole.type.size = roundedUp(whole.type.size, whole.alignment);
        --m_depth;
        return whole;
    }

    void addField(AlignedType& whole, AlignedType field) {
        std::vector<Member>& members = whole.type.members;
        std::string name = readDeclarator(field);
        if (name.empty() || std::any_of(members.begin(), members.end(), [&](auto& each) { return each.name == name; }))
            throw badInput("Each field of a struct needs a name of its own.");
        const std::uint64_t offset = roundedUp(whole.type.size, field.alignment);
        whole.type.size = offset + field.type.size;
        whole.alignment = std::max(whole.alignment, field.alignment);
        m_fieldCount += fieldsIn(field.type);
        if (m_fieldCount > limits::elementScalars)
            throw badInput("The type has more than the limit of {}.", counted(limits::elementScalars, "field"));
        members.push_back({std::move(name), std::move(field.type), offset});
    }

    static std::size_t fieldsIn(const Type& type) {
        std::size_t count = 1;
        for (const Member& member : type.members)
            count += fieldsIn(member.type);
        return count;
    }

    AlignedType readBase() {
        bool isConst = skipQualifiers();
        std::optional<AlignedType> base = accept("struct") ? readStruct() : readInteger();
        if (!base) {
            if (accept("std") && accept(":"))
                expect(":");
            const std::string name = take();
            if (name.empty())
                throw badInput("A type is missing.");
            base = typeNamed(name);
            if (!base) {
                throw badInput("{} is not a built-in type. For a struct, write its fields, as in 'struct {{ int n; "
                               "float* data; }} view', or its size, as in 'byte view[16]'.",
                               quote(name));
            }
        }
        if (skipQualifiers() || isConst) {
            base->type.isConst = true;
            base->type.name.insert(0, "const ");
        }
        return *base;
    }

    void readExtents(Type& type) {
        if (!accept("["))
            return;
        countLevel();
        const std::uint64_t count = parseUnsigned(take()).value_or(0);
        if (count == 0 || count > largestTypeBytes)
            throw badInput("An array is passed by value, and needs a length from 1. For a buffer, write a pointer.");
        expect("]");
        readExtents(type);
        type = Type::arrayOf(std::move(type), count);
        if (type.size > largestTypeBytes)
            throw badInput("The array is too large.");
    }

    /// Reads what follows the base type, and returns the name.
    std::string readDeclarator(AlignedType& declared) {
        const int outerDepth = m_depth;
        while (accept("*")) {
            countLevel();
            declared = {Type::pointerTo(std::move(declared.type)), sizeof(std::uint64_t)};
            skipQualifiers();
        }
        if (declared.type.size == 0)
            throw badInput("Only a pointer can be of type void.");
        readExtents(declared.type);
        std::string name = isIdentifier(peek()) ? take() : "";
        readExtents(declared.type);
        m_depth = outerDepth;
        return name;
    }

    std::vector<Token> m_tokens;
    std::size_t m_next = 0;
    std::size_t m_fieldCount = 0;
    int m_depth = 0;
};

std::string describeSizes(const Kernel& kernel) {
    std::vector<std::uint64_t> sizes;
    for (const Parameter& parameter : kernel.parameters)
        sizes.push_back(parameter.type.size);
    return sizes.empty() ? "none"
                         : fmt::format("{}, whose sizes in bytes are {}", sizes.size(), fmt::join(sizes, ", "));
}

std::vector<Parameter> parametersFor(const Kernel& kernel, std::string_view signature) {
    if (signature.size() > limits::expressionLength)
        throw badInput("It is longer than the limit of {}.", counted(limits::expressionLength, "character"));
    // A whole declaration may have been pasted.
    if (const std::size_t head = withoutParameterList(signature).size(); head < signature.size())
        signature = signature.substr(head + 1, signature.size() - head - 2);
    const std::vector<std::string_view> texts = splitParameters(signature);
    if (texts.size() != kernel.parameters.size())
        throw badInput("It has {}, but {} takes {}.", counted(texts.size(), "parameter"), kernel.name,
                       describeSizes(kernel));
    std::vector<Parameter> parameters;
    std::set<std::string> names;
    for (const std::string_view text : texts) {
        const std::size_t index = parameters.size();
        try {
            Parameter& parameter = parameters.emplace_back(parseParameter(text));
            if (parameter.name.empty())
                parameter.name = fmt::format("arg{}", index);
            if (!names.insert(parameter.name).second)
                throw badInput("An earlier parameter has that name.");
            if (parameter.type.size != kernel.parameters[index].type.size) {
                throw badInput("It has {}, but the kernel takes {} there.", counted(parameter.type.size, "byte"),
                               counted(kernel.parameters[index].type.size, "byte"));
            }
        } catch (const Error& error) {
            throw badInput("Parameter {}, {}: {}", index + 1, quote(text), error.what());
        }
    }
    return parameters;
}

} // namespace

Parameter parseParameter(std::string_view text) {
    return DeclarationReader(text).readWhole();
}

Kernel withSignature(const Kernel& kernel, std::string_view signature) {
    Kernel typed = kernel;
    try {
        typed.parameters = parametersFor(kernel, trim(signature));
    } catch (const Error& error) {
        throw SetupError(SetupField::Signature, "", error.what());
    }
    return typed;
}

std::string guessedSignature(const Kernel& kernel) {
    std::vector<std::string> declarations;
    for (const Parameter& parameter : kernel.parameters) {
        std::string text = parameter.type.name;
        declarations.push_back(text.insert(std::min(text.find('['), text.size()), ' ' + parameter.name));
    }
    return join(declarations, ", ");
}

} // namespace kp
