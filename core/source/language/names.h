#pragma once

#include "core/source/directives.h"

#include <map>
#include <set>

/// What an editor needs to know of a source that is being written. It goes by the shape of the text alone, reads no
/// header, accepts any text and takes linear time.
namespace kp::language {

enum class NameKind { Kernel, DeviceFunction, OtherFunction, Type, Variable, Macro, Namespace, Qualifier, Keyword };

/// Something that can be completed, explained or gone to.
struct Name {
    NameKind kind = NameKind::Variable;
    std::string text;
    std::string signature; ///< Its declaration, on one line.
    /// The one word that names its type or its result's: "float4" for `const float4* p`. For `auto`, the function or
    /// the variable that gives the value.
    std::string type;
    std::string help; ///< Only a built-in has it.
    std::string file; ///< Empty for a built-in.
    int line = 0;     ///< From 1.
    int lastLine = 0; ///< Of its body; 0 where it has none.

    bool isFunction() const { return kind <= NameKind::OtherFunction; }
    /// They point into the signature.
    std::vector<std::string_view> parameters() const;
};

inline constexpr const char* groupsNamespace = "cooperative_groups";

/// What one file declares outside its functions, in every branch of its #if lines.
struct FileNames {
    std::string file;
    std::vector<Name> names;                          ///< In the order of their lines.
    std::map<std::string, std::vector<Name>> members; ///< By the name of their struct.
    std::vector<HeaderName> includes;
    std::set<std::string> groupScopes; ///< Its aliases of cooperative_groups; an empty one for `using namespace`.

    /// The function whose definition holds this line, or null.
    const Name* functionAt(int line) const;
};

FileNames namesIn(std::string_view source, const std::string& file);

/// The names that are in scope at the end of a text, which may start and end anywhere; each by where it is declared.
std::map<const char*, Name> namesInScopeAfter(std::string_view text, const std::string& file, int firstLine);

} // namespace kp::language
