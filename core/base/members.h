#pragma once

/// Lists a struct's members for the codec (codec.h), and stands right after the struct. A list that leaves a member out
/// does not compile. The names are stored, so renaming a member of a stored struct is a change of format.
// NOLINTBEGIN(bugprone-macro-parentheses): neither a type nor a member's name can stand in parentheses.
#define KP_MEMBERS(Struct, ...)                                                                                        \
    template <typename Visit>                                                                                          \
    void forEachMember(const Struct* /*tag*/, auto& self, const Visit& visit) {                                        \
        [[maybe_unused]] auto& [KP_BINDINGS(__VA_ARGS__)] = self;                                                      \
        KP_RESCAN(KP_EACH(KP_VISIT, __VA_ARGS__))                                                                      \
    }

#define KP_VISIT(member) visit(#member, self.member);
#define KP_BINDING(member) , member##Member
#define KP_BINDINGS(first, ...) first##Member __VA_OPT__(KP_RESCAN(KP_EACH(KP_BINDING, __VA_ARGS__)))

// The preprocessor cannot recurse, so each scan expands one more member, up to 25.
#define KP_EACH(use, first, ...) use(first) __VA_OPT__(KP_EACH_LATER KP_NO_ARGUMENTS(use, __VA_ARGS__))
#define KP_EACH_LATER() KP_EACH
#define KP_NO_ARGUMENTS ()
#define KP_RESCAN(...) KP_SCAN_4(KP_SCAN_4(KP_SCAN_4(KP_SCAN_4(KP_SCAN_4(__VA_ARGS__)))))
#define KP_SCAN_4(...) KP_SCAN(KP_SCAN(KP_SCAN(KP_SCAN(__VA_ARGS__))))
#define KP_SCAN(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

namespace kp {

// A type with a form of its own declares writeValue(CborWriter&, const T&) and readValue(CborReader&, T&) instead.
class CborReader;
class CborWriter;

} // namespace kp
