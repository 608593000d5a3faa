#include "ui/kit/theme/flat_style.h"

#include "ui/kit/theme/icons.h"

#include <QPainter>
#include <QStyleOption>
#include <QWidget>

namespace kp::ui {
namespace {

constexpr int iconSize = 16;
constexpr int shortestSlider = 28;

bool has(const QStyleOption& option, QStyle::State state) {
    return (option.state & state) == state;
}

bool isHovered(const QStyleOption& option) {
    return has(option, QStyle::State_MouseOver | QStyle::State_Enabled);
}

bool hasKeyboardFocus(const QStyleOption& option) {
    return has(option, QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

bool isFlagged(const QWidget* widget, const char* property) {
    return widget != nullptr && widget->property(property).toBool();
}

void drawIcon(QPainter& painter, const QRect& area, const QString& name, Tone tone, int size = iconSize) {
    themedIcon(name, tone).paint(&painter, QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, {size, size}, area));
}

void drawButton(const QStyleOption& option, QPainter& painter, const QWidget* widget) {
    const Theme& colors = theme();
    const bool isFilled = isFlagged(widget, primaryProperty) && has(option, QStyle::State_Enabled);
    const float pressure = has(option, QStyle::State_Sunken) ? 0.18F : (isHovered(option) ? 0.09F : 0.0F);
    const QColor resting = colors.isDark ? blend(colors.panel, colors.text, 0.04F) : colors.content;
    const QColor strong = isFlagged(widget, destructiveProperty) ? colors.danger : colors.accent;
    const QColor fill = blend(isFilled ? strong : resting, colors.text, pressure);
    QColor outline = isFilled ? fill : colors.stroke;
    if (hasKeyboardFocus(option))
        outline = isFilled ? colors.text : colors.accent;
    drawBox(painter, option.rect, fill, outline, cornerRadius);
}

void drawToolButton(const QStyleOption& option, QPainter& painter) {
    QColor fill = Qt::transparent;
    if (has(option, QStyle::State_On) || has(option, QStyle::State_Sunken))
        fill = theme().selection();
    else if (isHovered(option))
        fill = theme().hover();
    drawBox(painter, option.rect, fill, hasKeyboardFocus(option) ? theme().accent : Qt::transparent, cornerRadius);
}

void drawField(const QStyleOption& option, QPainter& painter, const QColor& fill, bool isInvalid) {
    QColor outline = has(option, QStyle::State_HasFocus) ? theme().accent : theme().stroke;
    if (!has(option, QStyle::State_Enabled))
        outline = theme().faintStroke;
    drawBox(painter, option.rect, fill, isInvalid ? theme().danger : outline, cornerRadius);
}

void drawCheckBox(const QStyleOption& option, QPainter& painter) {
    const bool isOn = has(option, QStyle::State_On);
    drawBox(painter, option.rect, isOn ? theme().accent : theme().content, isOn ? theme().accent : theme().strongStroke,
            3);
    if (isOn)
        drawIcon(painter, option.rect, "check", Tone::OnAccent, option.rect.height() - 2);
}

void drawRadioButton(const QStyleOption& option, QPainter& painter) {
    const bool isOn = has(option, QStyle::State_On);
    const QColor outline = has(option, QStyle::State_Enabled) ? theme().strongStroke : theme().faintStroke;
    const qreal radius = option.rect.height() / 2.0;
    drawBox(painter, option.rect, isOn ? theme().accent : theme().content, isOn ? theme().accent : outline, radius);
    if (isOn)
        drawBox(painter, option.rect.adjusted(5, 5, -5, -5), theme().onAccent, Qt::transparent, radius - 5);
}

void drawTab(const QStyleOption& option, QPainter& painter) {
    if (!has(option, QStyle::State_Selected))
        return;
    const QRect inner = option.rect.adjusted(space::small, 0, -space::small, 0);
    painter.fillRect(inner.left(), inner.bottom() - 1, inner.width(), 2, theme().accent);
}

/// Qt's own layout makes the room for the sort arrow grow with the header's height.
void drawHeaderLabel(const QStyleOptionHeader& header, QPainter& painter) {
    QRect label = header.rect.adjusted(space::small, 0, -space::small, 0);
    if (header.sortIndicator != QStyleOptionHeader::None) {
        const QRect arrow(header.rect.right() - iconSize - 1, label.top(), iconSize, label.height());
        drawIcon(painter, arrow, header.sortIndicator == QStyleOptionHeader::SortUp ? "down" : "up", Tone::Muted, 14);
        label.setRight(arrow.left() - 1);
    }
    painter.setPen(theme().faintText);
    painter.drawText(label, static_cast<int>(header.textAlignment | Qt::AlignVCenter), header.text);
}

void drawScrollBar(const QStyleOptionSlider& option, QPainter& painter, const QRect& slider) {
    painter.fillRect(option.rect, option.palette.base());
    if (option.maximum > option.minimum) {
        drawBox(painter, slider.adjusted(3, 3, -3, -3), isHovered(option) ? theme().strongStroke : theme().stroke,
                Qt::transparent, 3);
    }
}

/// The parts of a scroll bar that has no arrows.
void drawSlider(const QStyleOption& option, QPainter& painter, const QRect& handle) {
    constexpr int knob = 14;
    const int middle = option.rect.center().y();
    const QRect track(option.rect.left() + 2, middle - 1, option.rect.width() - 4, 4);
    drawBox(painter, track, theme().stroke, Qt::transparent, 2);
    drawBox(painter, QRect(track.topLeft(), QPoint(handle.center().x(), track.bottom())), theme().accent,
            Qt::transparent, 2);
    drawBox(painter, QRect(handle.center().x() - knob / 2 + 1, middle - knob / 2 + 1, knob, knob), theme().accent,
            has(option, QStyle::State_HasFocus) ? theme().text : theme().panel, knob / 2.0);
}

QRect scrollBarPart(const QStyleOptionSlider& option, QStyle::SubControl part) {
    const bool isUpright = option.orientation == Qt::Vertical;
    const int length = isUpright ? option.rect.height() : option.rect.width();
    const qint64 total = std::max<qint64>(1, qint64{option.maximum} - option.minimum + option.pageStep);
    const int size =
        std::min(length, std::max(shortestSlider, static_cast<int>(qint64{length} * option.pageStep / total)));
    const int start = QStyle::sliderPositionFromValue(option.minimum, option.maximum, option.sliderPosition,
                                                      length - size, option.upsideDown);
    const auto between = [&](int from, int to) {
        return isUpright ? QRect(0, from, option.rect.width(), to - from)
                         : QRect(from, 0, to - from, option.rect.height());
    };
    switch (part) {
    case QStyle::SC_ScrollBarGroove:
        return between(0, length);
    case QStyle::SC_ScrollBarSlider:
        return between(start, start + size);
    case QStyle::SC_ScrollBarSubPage:
        return between(0, start);
    case QStyle::SC_ScrollBarAddPage:
        return between(start + size, length);
    default:
        return {};
    }
}

template <typename Option>
Option withTextColor(Option option, const QColor& color) {
    if (has(option, QStyle::State_Enabled)) {
        option.palette.setColor(QPalette::ButtonText, color);
        option.palette.setColor(QPalette::WindowText, color);
    }
    return option;
}

} // namespace

void drawBox(QPainter& painter, const QRect& rect, const QColor& fill, const QColor& outline, qreal radius) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(fill);
    painter.setPen(outline.alpha() == 0 ? QPen(Qt::NoPen) : QPen(outline));
    const qreal inset = outline.alpha() == 0 ? 0 : 0.5;
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius);
    painter.restore();
}

FlatStyle::FlatStyle() : QProxyStyle("Fusion") {}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    switch (element) {
    case PE_PanelButtonCommand:
        return drawButton(*option, *painter, widget);
    case PE_PanelButtonTool:
        return drawToolButton(*option, *painter);
    case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option); frame && frame->lineWidth > 0)
            drawField(*option, *painter, theme().content, isFlagged(widget, invalidProperty));
        return;
    case PE_Frame:
        return drawField(*option, *painter, theme().content, false);
    case PE_IndicatorCheckBox:
        return drawCheckBox(*option, *painter);
    case PE_IndicatorRadioButton:
        return drawRadioButton(*option, *painter);
    case PE_FrameFocusRect:
        if (has(*option, State_KeyboardFocusChange) && !(widget && widget->inherits("QPushButton")))
            drawBox(*painter, option->rect, Qt::transparent, theme().accent, 3);
        return;
    case PE_IndicatorTabClose:
        drawToolButton(*option, *painter);
        return drawIcon(*painter, option->rect, "close", Tone::Faint, 14);
    case PE_PanelScrollAreaCorner:
        return painter->fillRect(option->rect, theme().content);
    case PE_PanelMenu:
    case PE_PanelTipLabel:
        return drawBox(*painter, option->rect, theme().panel, theme().stroke, 0);
    case PE_FrameMenu:
    case PE_FrameTabBarBase:
    case PE_FrameStatusBarItem:
    case PE_IndicatorTabTearLeft:
    case PE_IndicatorTabTearRight:
        return;
    default:
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const Theme& colors = theme();
    const QRect& rect = option->rect;
    if (const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
        button && element == CE_PushButtonLabel && isFlagged(widget, primaryProperty)) {
        const auto label = withTextColor(*button, colors.onAccent);
        return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    if (const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option);
        tool && element == CE_ToolButtonLabel && tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon) {
        QStyleOptionToolButton label = *tool;
        label.rect.adjust(2, 0, 0, 0);
        label.text.prepend(' ');
        return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    if (const auto* box = qstyleoption_cast<const QStyleOptionComboBox*>(option); box && element == CE_ComboBoxLabel) {
        QStyleOptionComboBox label = *box;
        const int room = subControlRect(CC_ComboBox, box, SC_ComboBoxEditField, widget).width() - space::tiny;
        label.currentText = box->fontMetrics.elidedText(box->currentText, Qt::ElideMiddle, room);
        return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    if (const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option); tab && element == CE_TabBarTabLabel) {
        const bool isLit = has(*option, State_Selected) || isHovered(*option);
        const auto label = withTextColor(*tab, isLit ? colors.text : colors.mutedText);
        return QProxyStyle::drawControl(element, &label, painter, widget);
    }
    if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option); header && element == CE_Header) {
        drawControl(CE_HeaderSection, option, painter, widget);
        return drawHeaderLabel(*header, *painter);
    }
    if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option); item && element == CE_MenuBarItem) {
        painter->fillRect(rect, colors.chrome);
        if (has(*option, State_Selected))
            drawBox(*painter, rect.adjusted(0, 2, 0, -2), colors.hover(), Qt::transparent, cornerRadius);
        painter->setPen(colors.mutedText);
        const auto mnemonic = has(*option, State_HasFocus) ? Qt::TextShowMnemonic : Qt::TextHideMnemonic;
        return painter->drawText(rect, int{Qt::AlignCenter} | mnemonic, item->text);
    }
    if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option); item && element == CE_MenuItem) {
        if (item->menuItemType == QStyleOptionMenuItem::Separator)
            return painter->fillRect(rect.left(), rect.center().y(), rect.width(), 1, colors.faintStroke);
        if (has(*option, State_Selected | State_Enabled))
            drawBox(*painter, rect, colors.selection(), Qt::transparent, cornerRadius);
        QStyleOptionMenuItem unselected = *item;
        unselected.state.setFlag(State_Selected, false);
        return QProxyStyle::drawControl(element, &unselected, painter, widget);
    }
    switch (element) {
    case CE_TabBarTabShape:
        return drawTab(*option, *painter);
    case CE_MenuBarEmptyArea:
        return painter->fillRect(rect, colors.chrome);
    case CE_Splitter:
        return painter->fillRect(rect, colors.faintStroke);
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(rect, colors.content);
        if (has(*option, State_Horizontal))
            painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, colors.faintStroke);
        return;
    default:
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                   const QWidget* widget) const {
    if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option); bar && control == CC_ScrollBar)
        return drawScrollBar(*bar, *painter, scrollBarPart(*bar, SC_ScrollBarSlider));
    if (control == CC_Slider)
        return drawSlider(*option, *painter, subControlRect(control, option, SC_SliderHandle, widget));
    if (control != CC_ComboBox)
        return QProxyStyle::drawComplexControl(control, option, painter, widget);
    drawButton(*option, *painter, widget);
    const QRect arrow = subControlRect(control, option, SC_ComboBoxArrow, widget);
    drawIcon(*painter, arrow.translated(-2, 0), "down", has(*option, State_Enabled) ? Tone::Muted : Tone::Faint);
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const {
    if (const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option); bar && control == CC_ScrollBar)
        return scrollBarPart(*bar, part);
    const QRect rect = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? rect.adjusted(space::tiny, 0, 0, 0) : rect;
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const {
    const QRect rect = QProxyStyle::subElementRect(element, option, widget);
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    if (element == SE_LineEditContents && frame && frame->lineWidth > 0)
        return rect.adjusted(space::tiny, 0, -space::tiny, 0);
    return rect;
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int height = std::max(controlHeight, contents.height() + space::tiny);
    switch (type) {
    case CT_PushButton:
        return {contents.width() + space::huge + space::tiny, height};
    case CT_ComboBox:
    case CT_LineEdit:
        return {size.width() + space::small, height};
    case CT_ToolButton:
        return {std::max(controlHeight, size.width() + space::tiny), height};
    case CT_TabBarTab:
        return {size.width(), tabHeight};
    case CT_MenuBarItem:
        return {contents.width() + space::large, height};
    case CT_MenuItem:
        return size + (size.height() > space::large ? QSize(space::large, space::tiny) : QSize(0, 0));
    case CT_ItemViewItem:
        return {size.width(), std::max(size.height(), space::huge)};
    default:
        return size;
    }
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    switch (metric) {
    case PM_SplitterWidth: // Qt gives a handle this thin a wider area to grab.
        return 1;
    case PM_ScrollBarExtent:
        return space::medium;
    case PM_ButtonIconSize:
    case PM_IndicatorWidth:
    case PM_IndicatorHeight:
    case PM_ExclusiveIndicatorWidth:
    case PM_ExclusiveIndicatorHeight:
    case PM_TabCloseIndicatorWidth:
    case PM_TabCloseIndicatorHeight:
        return iconSize;
    case PM_HeaderMargin:
    case PM_CheckBoxLabelSpacing:
    case PM_RadioButtonLabelSpacing:
        return space::small;
    case PM_FocusFrameHMargin: // Item views pad their text by one more than this.
        return space::small - 1;
    case PM_MenuVMargin:
    case PM_MenuHMargin:
    case PM_MenuBarHMargin:
    case PM_ToolTipLabelFrameWidth:
        return space::tiny;
    case PM_TabBarTabShiftVertical:
    case PM_TabBarTabOverlap:
    case PM_MenuBarItemSpacing:
        return 0;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* result) const {
    switch (hint) {
    case SH_ComboBox_Popup:
    case SH_ComboBox_AllowWheelScrolling: // Scrolling a form must not change what passes under the pointer.
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_EtchDisabledText:
    case SH_ItemView_ActivateItemOnSingleClick:
        return 0;
    default:
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
}

QIcon FlatStyle::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const {
    return icon == SP_LineEditClearButton ? themedIcon("close") : QProxyStyle::standardIcon(icon, option, widget);
}

} // namespace kp::ui
