#pragma once

#include "core/base/enum_names.h"

#include <QColor>
#include <QFont>
#include <QObject>

#include <array>
#include <functional>

namespace kp::ui {

enum class ThemeChoice { System, Light, Dark };

constexpr auto enumNames(ThemeChoice /*tag*/) {
    using enum ThemeChoice;
    return EnumNames<ThemeChoice, 3>{{{System, "system"}, {Light, "light"}, {Dark, "dark"}}};
}

/// The colour of a text or an icon, by what it means.
enum class Tone { Normal, Muted, Faint, Accent, OnAccent, Good, Info, Warning, Danger };

/// Backgrounds: the window's edges, the panels, and what the user reads or edits.
enum class Layer { Chrome, Panel, Content };

enum class TextRole { Body, Strong, Caption, Section, Heading, Title, Figure, Headline, Code, SmallCode };

namespace space {
inline constexpr int tiny = 4;
inline constexpr int small = 8;
inline constexpr int medium = 12;
inline constexpr int large = 16;
inline constexpr int huge = 24;
} // namespace space

inline constexpr int controlHeight = 28;
inline constexpr int tabHeight = 34;
inline constexpr qreal cornerRadius = 5;

struct SyntaxColors {
    QColor keyword, type, cuda, number, string, comment, directive;
};

/// Every colour in the window.
struct Theme {
    bool isDark = false;
    QColor chrome, panel, content;
    QColor text, mutedText, faintText;
    QColor faintStroke, stroke, strongStroke;
    QColor accent, onAccent;
    QColor good, info, warning, danger;
    QColor heat; ///< The warning colour for fills, where the one for text would look muddy.
    SyntaxColors syntax;
    std::array<QColor, 13> series; ///< For telling things of one kind apart, as in a chart.

    QColor color(Tone tone) const;
    QColor color(Layer layer) const;
    /// Translucent, to lie over any layer.
    QColor hover() const;
    QColor selection() const;
};

const Theme& theme();
QFont fontFor(TextRole role);

/// `over` laid on `under` with this opacity.
QColor blend(const QColor& under, const QColor& over, float opacity);
QColor translucent(QColor color, float opacity);

/// Sets the application's style, font and palette.
void applyTheme(ThemeChoice choice);

/// Enlarges the text of every widget, and of fontFor(); 1 is the usual size.
void setTextScale(double scale);

/// Calls `restyle` now and after each change of theme, for as long as `owner` lives. Only what keeps colours of its
/// own needs this; a widget that reads theme() while painting does not.
void followTheme(QObject* owner, const std::function<void()>& restyle);

class ThemeNotifier : public QObject {
    Q_OBJECT

Q_SIGNALS:
    void changed();
};

} // namespace kp::ui
