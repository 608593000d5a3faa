#pragma once

#include "core/source/language/names.h"

#include <optional>
#include <vector>

namespace kp::language {

/// A name as the text uses it.
struct Reference {
    std::string name;
    std::string scope; ///< The `cg` of `cg::name`.
    bool isMember = false;
    std::vector<std::string> owners; ///< The `a` and `b` of `a[i].b->name`; empty where a member's owner is no name.
};

struct Call {
    Reference callee;
    int argument = 0;            ///< From 0.
    std::size_t bytesBefore = 0; ///< How far before the cursor the callee's name starts.
};

struct CursorContext {
    bool isCode = false;      ///< Not in a comment, a string, a number or an #include.
    bool isNewName = false;   ///< The word is being declared.
    Reference word;           ///< Its name is the part before the cursor, and may be empty.
    std::optional<Call> call; ///< The innermost that is still open.
    std::vector<Name> locals; ///< The nearest first.
};

/// Reads the text before a cursor, which must start outside comments, on the line `firstLine` of `file`.
CursorContext contextAfter(std::string text, const std::string& file = {}, int firstLine = 1);

} // namespace kp::language
