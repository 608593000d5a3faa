#pragma once

#include "core/source/scan/host_scope.h"

namespace kp::scan {

struct ArithmeticType {
    unsigned bytes = 0;
    bool isReal = false;
    bool isUnsigned = false;

    /// From "const unsigned int" or "std::size_t". Nothing for any other kind of type.
    static std::optional<ArithmeticType> named(Lexemes words);
};

/// Works out the template arguments of host code's calls. A result is text that means the same at the end of the
/// source, outside every function. Whatever cannot be known for certain gives nothing.
class HostTypes {
public:
    explicit HostTypes(const HostScope& scope) : m_scope(scope), m_code(scope.code()) {}

    /// The arguments of the frame's call, as stated or deduced, without the defaults that end the list.
    std::optional<std::vector<std::string>> templateArguments(const FramePointer& frame) const;

    /// A type or a constant, with template parameters, local aliases and local constants replaced.
    std::optional<std::string> resolve(const Expression& expression, int depth = 0) const;

private:
    struct Type {
        std::string base; ///< Without const.
        int pointers = 0;
        bool isConst = false;

        static Type read(Lexemes words);
        std::string spell() const;
    };

    std::optional<std::string> resolveName(Index at, const FramePointer& frame, int depth) const;
    std::optional<std::string> givenArgument(const FramePointer& frame, std::size_t index, int depth) const;
    std::optional<std::string> deduce(const FramePointer& frame, std::string_view name, int depth) const;
    std::optional<Type> typeNamed(const Expression& type, int depth) const;
    std::optional<Type> typeOf(const Expression& value, int depth) const;
    std::optional<Type> typeOfVariable(const Variable& variable, int depth) const;
    std::optional<Type> typeOfNamed(const Expression& value, int depth) const;

    const HostScope& m_scope;
    const Code& m_code;
};

} // namespace kp::scan
