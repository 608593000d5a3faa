#pragma once

#include <QString>

namespace kp::ui {

enum class NameKind { Kernel, DeviceFunction, OtherFunction, Type, Variable, Macro, Namespace, Qualifier, Keyword };

/// Something that can be completed, explained or gone to.
struct Name {
    NameKind kind = NameKind::Variable;
    QString text;
    QString signature; ///< Its declaration, on one line.
    QString type;      ///< The one word that names its type or its result's: "float4" for `const float4* p`.
    QString help;      ///< Only a built-in has it.
    QString file;      ///< Empty for a built-in.
    int line = 0;      ///< From 1.
    int lastLine = 0;  ///< Of its body; 0 where it has none.

    bool isFunction() const { return kind <= NameKind::OtherFunction; }
};

} // namespace kp::ui
