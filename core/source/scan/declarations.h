#pragma once

#include "core/source/scan/code.h"

#include <unordered_map>
#include <unordered_set>

namespace kp::scan {

enum class DeclarationKind {
    Function,
    Type,
    Variable,
    Alias, ///< Of a type, a namespace or a name.
    UsingNamespace,
    Assertion,
    MacroCall, ///< Of a macro that the source does not define, with the block that follows it.
    Unknown,
};

/// As its attributes say. What is both `__host__` and `__device__` counts as Device.
enum class Space { Unmarked, Host, Device, Kernel };

/// One declaration outside functions, or one member of a class.
struct Declaration {
    DeclarationKind kind = DeclarationKind::Unknown;
    Space space = Space::Unmarked;
    Range range;
    Index nameAt = 0;
    std::vector<std::string_view> names; ///< All that it declares, enumerators too.
    std::string scope;                   ///< Its namespaces: "a::b::".
    std::string_view qualifier;          ///< "A" for a definition of A::f.
    std::optional<std::size_t> parent;   ///< The class that it stands in.
    std::size_t end = 0;                 ///< Past its last member, in the list of declarations.

    bool isTemplate = false; ///< And no specialisation.
    bool isInstance = false; ///< An explicit instantiation or specialisation.
    Range templateParameters;
    Range parameters;
    Range body;             ///< With its braces; of a constructor, from the ':'.
    Range objects;          ///< The variables in `struct A {...} a, b;`.
    bool isImplied = false; ///< A constructor, destructor, operator or virtual function, which is used unnamed.
    bool isConstant = false;
    bool isStatic = false;

    bool isFunction() const { return kind == DeclarationKind::Function; }
    bool isKernel() const { return isFunction() && space == Space::Kernel; }
    std::string_view name() const { return names.empty() ? "" : names.front(); }
};

/// Reads the declaration that starts `within`, but not the members of a class. It takes at least one lexeme.
/// `className` is that of the class that it stands in, if any.
Declaration readDeclaration(const Code& code, Range within, std::string_view className);

struct TemplateParameter {
    std::string_view name;
    Range written;
    Range defaultValue;
    bool isPack = false;
};

std::vector<TemplateParameter> templateParametersOf(const Code& code, const Declaration& declaration);
/// Of the first function template of this name, in any branch of the text's #if lines.
std::vector<std::string> templateParameterNames(std::string_view source, std::string_view function);

/// In the order of the source, each class followed by its members. It accepts any code and takes linear time. The
/// braces of namespaces and what makes no sense, such as a stray '}', belong to no declaration.
class Declarations {
public:
    explicit Declarations(const Code& code) : Declarations(code, {0, code.size()}) {}
    Declarations(const Code& code, Range within);

    std::span<const Declaration> all() const { return m_all; }
    const Declaration& operator[](std::size_t index) const { return m_all[index]; }
    /// Indices of those that declare the name, in any scope.
    std::span<const std::size_t> named(std::string_view name) const;
    /// The innermost one.
    std::optional<std::size_t> around(Index at) const;
    bool isNamespace(std::string_view name) const { return m_namespaces.contains(name); }

private:
    class Reader;

    std::vector<Declaration> m_all;
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_named;
    std::unordered_set<std::string_view> m_namespaces;
};

} // namespace kp::scan
