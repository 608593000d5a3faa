#include "ui/kit/theme/theme.h"

#include "ui/kit/theme/flat_style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QStyleHints>
#include <QToolTip>
#include <QWidget>

namespace kp::ui {
namespace {

constexpr QColor rgb(QRgb value) {
    return {qRed(value), qGreen(value), qBlue(value)};
}

// clang-format off
constexpr Theme darkTheme{
    .isDark = true,
    .chrome = rgb(0x0f1115), .panel = rgb(0x1a1d24), .content = rgb(0x14161c),
    .text = rgb(0xe4e8ef), .mutedText = rgb(0xa3abba), .faintText = rgb(0x7f8899),
    .faintStroke = rgb(0x272b35), .stroke = rgb(0x363c49), .strongStroke = rgb(0x525a6b),
    .accent = rgb(0x4ad6a5), .onAccent = rgb(0x06231a),
    .good = rgb(0x5fd38d), .info = rgb(0x6cb2ff), .warning = rgb(0xf0b955), .danger = rgb(0xff7b7b),
    .heat = rgb(0xf0b955),
    .syntax = {.keyword = rgb(0xc79bf7), .type = rgb(0x74b7ff), .cuda = rgb(0x4ad6a5), .number = rgb(0xf5b074),
               .string = rgb(0xb5d97c), .comment = rgb(0x7f8899), .directive = rgb(0xee8fb4)},
    .series = {rgb(0x4ad6a5), rgb(0x5fa8ff), rgb(0xb4d95f), rgb(0xf58fc0), rgb(0xb794f6),
               rgb(0xff9466), rgb(0xf2706f), rgb(0xc9a27e), rgb(0x7f8cff), rgb(0x4fd0e6),
               rgb(0xd97be0), rgb(0xf0b955), rgb(0x8a93a5)}};

constexpr Theme lightTheme{
    .isDark = false,
    .chrome = rgb(0xeceef2), .panel = rgb(0xf6f7f9), .content = rgb(0xffffff),
    .text = rgb(0x1b2029), .mutedText = rgb(0x4f5868), .faintText = rgb(0x6b7484),
    .faintStroke = rgb(0xdfe2e8), .stroke = rgb(0xcbd0d9), .strongStroke = rgb(0x9aa2b1),
    .accent = rgb(0x08805f), .onAccent = rgb(0xffffff),
    .good = rgb(0x18803f), .info = rgb(0x1765c9), .warning = rgb(0x9a6200), .danger = rgb(0xc92f35),
    .heat = rgb(0xee9410),
    .syntax = {.keyword = rgb(0x8035c9), .type = rgb(0x1765c9), .cuda = rgb(0x08805f), .number = rgb(0xac5208),
               .string = rgb(0x4d7a0f), .comment = rgb(0x6b7484), .directive = rgb(0xb82d6b)},
    .series = {rgb(0x14a67c), rgb(0x3584e4), rgb(0x84b020), rgb(0xe05c9f), rgb(0x9061e0),
               rgb(0xec6c35), rgb(0xd8434a), rgb(0xa0764e), rgb(0x5560d8), rgb(0x14a5c0),
               rgb(0xb848c2), rgb(0xe89c1c), rgb(0x8a93a5)}};
// clang-format on

const Theme*& currentTheme() {
    static const Theme* current = &lightTheme;
    return current;
}

ThemeNotifier& notifier() {
    static ThemeNotifier instance;
    return instance;
}

/// Before Qt 6.5 only the desktop's palette tells, so the first call must come before ours replaces it.
bool isSystemDark() {
    static const bool hasDarkPalette = QApplication::palette().window().color().lightnessF() < 0.5F;
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    if (const auto scheme = QApplication::styleHints()->colorScheme(); scheme != Qt::ColorScheme::Unknown)
        return scheme == Qt::ColorScheme::Dark;
#endif
    return hasDarkPalette;
}

QString firstInstalled(const QStringList& families, QFontDatabase::SystemFont fallback) {
    const auto found = std::find_if(families.begin(), families.end(), QFontDatabase::hasFamily);
    return found != families.end() ? *found : QFontDatabase::systemFont(fallback).family();
}

double& textScale() {
    static double scale = 1;
    return scale;
}

QFont makeFont(const QString& family, qreal pixels, QFont::Weight weight = QFont::Normal) {
    constexpr qreal pointsPerPixel = 0.75;
    QFont font(family);
    font.setPointSizeF(pixels * pointsPerPixel * textScale());
    font.setWeight(weight);
    return font;
}

QFont withoutLigatures(QFont font) {
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

QPalette paletteOf(const Theme& colors) {
    QPalette palette(colors.panel, colors.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.strongStroke);
    }
    palette.setColor(QPalette::Base, colors.content);
    palette.setColor(QPalette::AlternateBase, colors.panel);
    palette.setColor(QPalette::ToolTipBase, colors.panel);
    palette.setColor(QPalette::PlaceholderText, colors.faintText);
    palette.setColor(QPalette::Highlight, blend(colors.content, colors.accent, 0.22F));
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

} // namespace

QColor Theme::color(Tone tone) const {
    return std::array{text, mutedText, faintText, accent, onAccent, good, info, warning, danger}.at(
        static_cast<std::size_t>(tone));
}

QColor Theme::color(Layer layer) const {
    return std::array{chrome, panel, content}.at(static_cast<std::size_t>(layer));
}

QColor Theme::hover() const {
    return translucent(text, 0.07F);
}

QColor Theme::selection() const {
    return translucent(accent, 0.15F);
}

const Theme& theme() {
    return *currentTheme();
}

QFont fontFor(TextRole role) {
    static const QString sans = firstInstalled({"Inter", "Noto Sans", "DejaVu Sans"}, QFontDatabase::GeneralFont);
    // One that has no ligatures, since Scintilla takes only a family and would draw <= as one glyph.
    static const QString mono = firstInstalled({"DejaVu Sans Mono", "Liberation Mono"}, QFontDatabase::FixedFont);
    switch (role) {
    case TextRole::Body:
        break;
    case TextRole::Strong:
        return makeFont(sans, 13, QFont::DemiBold);
    case TextRole::Caption:
        return makeFont(sans, 12);
    case TextRole::Section: {
        QFont font = makeFont(sans, 11, QFont::DemiBold);
        font.setCapitalization(QFont::AllUppercase);
        font.setLetterSpacing(QFont::AbsoluteSpacing, 0.6);
        return font;
    }
    case TextRole::Heading:
        return makeFont(sans, 15, QFont::DemiBold);
    case TextRole::Title:
        return makeFont(sans, 28, QFont::DemiBold);
    case TextRole::Figure:
        return makeFont(sans, 22, QFont::Medium);
    case TextRole::Headline:
        return makeFont(sans, 38, QFont::DemiBold);
    case TextRole::Code:
        return withoutLigatures(makeFont(mono, 13));
    case TextRole::SmallCode:
        return withoutLigatures(makeFont(mono, 11));
    }
    return makeFont(sans, 13);
}

QColor blend(const QColor& under, const QColor& over, float opacity) {
    const auto mix = [opacity](float low, float high) { return low + (high - low) * opacity; };
    return QColor::fromRgbF(mix(under.redF(), over.redF()), mix(under.greenF(), over.greenF()),
                            mix(under.blueF(), over.blueF()));
}

QColor translucent(QColor color, float opacity) {
    color.setAlphaF(opacity);
    return color;
}

void applyTheme(ThemeChoice choice) {
    const bool prefersDark = isSystemDark();
    const bool isDark = choice == ThemeChoice::System ? prefersDark : choice == ThemeChoice::Dark;
    currentTheme() = isDark ? &darkTheme : &lightTheme;
    if (dynamic_cast<FlatStyle*>(QApplication::style()) == nullptr) {
        QApplication::setStyle(new FlatStyle);
        QApplication::setFont(fontFor(TextRole::Body));
    }
    QApplication::setPalette(paletteOf(theme()));
    QToolTip::setPalette(QApplication::palette());
    Q_EMIT notifier().changed();
}

void setTextScale(double scale) {
    const double change = scale / std::exchange(textScale(), scale);
    std::vector<std::pair<QWidget*, QFont>> ownFonts;
    for (QWidget* widget : QApplication::allWidgets()) {
        if (widget->testAttribute(Qt::WA_SetFont))
            ownFonts.emplace_back(widget, widget->font());
    }
    QApplication::setFont(fontFor(TextRole::Body));
    for (auto& [widget, font] : ownFonts) {
        font.setPointSizeF(font.pointSizeF() * change);
        widget->setFont(font);
    }
    Q_EMIT notifier().changed();
}

void followTheme(QObject* owner, const std::function<void()>& restyle) {
    restyle();
    QObject::connect(&notifier(), &ThemeNotifier::changed, owner, restyle);
}

} // namespace kp::ui
