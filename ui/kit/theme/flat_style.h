#pragma once

#include <QProxyStyle>

namespace kp::ui {

/// Set to true on a push button to fill it with the accent colour.
inline constexpr const char* primaryProperty = "isPrimary";
/// Set to true on a primary button to fill it with the colour of danger instead.
inline constexpr const char* destructiveProperty = "isDestructive";
/// Set to true on a line edit to outline it as wrong.
inline constexpr const char* invalidProperty = "isInvalid";

/// Fusion without its gradients and frames, in the theme's colours.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle();

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override;
    QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                         const QWidget* widget) const override;
    QRect subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const override;
    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                           const QWidget* widget) const override;
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override;
    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override;
};

/// A rounded box with a crisp one-pixel outline. Either colour may be transparent.
void drawBox(QPainter& painter, const QRect& rect, const QColor& fill, const QColor& outline, qreal radius);

} // namespace kp::ui
