#pragma once

#include "core/source/scan/code.h"

namespace kp::scan {

/// One name that a statement, a parameter or a member declares: `b` in "const float a, *b = 0".
struct Declarator {
    Index nameAt = 0;
    Range type; ///< What all of the statement's names share: "const float".
    int pointers = 0;
    int extents = 0;
    bool isConstant = false; ///< The variable itself, not what it points to.
    bool isAlias = false;    ///< By typedef or using; the initializer of the latter is the type.
    Range initializer;       ///< Without its '=', parentheses or braces.
    bool isList = false;     ///< The initializer stood in parentheses or braces.
};

/// Empty where the lexemes, which end before any ';', declare nothing.
std::vector<Declarator> readDeclarators(const Code& code, Range statement);

bool isQualifier(std::string_view word);
bool isFundamental(std::string_view word);
/// Such as __launch_bounds__, whose parentheses hold no parameters.
bool isAttribute(std::string_view word);
/// Such as static and __device__, which are no part of a type.
bool isSpecifier(std::string_view word);

} // namespace kp::scan
