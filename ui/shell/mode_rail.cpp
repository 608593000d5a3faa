#include "ui/shell/mode_rail.h"

#include "ui/kit/actions.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPainter>
#include <QToolButton>

namespace kp::ui {
namespace {

class ModeButton : public QToolButton {
public:
    ModeButton(QAction* action, QString iconName) : m_iconName(std::move(iconName)) {
        action->setToolTip(toolTipOf(*action));
        setDefaultAction(action);
        setAccessibleName(action->iconText());
        setAttribute(Qt::WA_Hover);
        QFont small = fontFor(TextRole::Caption);
        small.setPointSizeF(small.pointSizeF() * 0.88);
        setFont(small);
        setFixedSize(70, 56);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        const QRect pill(width() / 2 - 22, space::tiny, 44, 30);
        const QColor resting = underMouse() ? theme().hover() : Qt::transparent;
        drawBox(painter, pill, isChecked() ? theme().selection() : resting,
                hasFocus() ? theme().accent : Qt::transparent, space::small);
        themedIcon(m_iconName, isChecked() ? Tone::Accent : Tone::Muted).paint(&painter, pill.adjusted(12, 5, -12, -5));
        painter.setPen(isChecked() ? theme().text : theme().mutedText);
        painter.drawText(rect().adjusted(0, pill.bottom() + space::tiny, 0, 0), Qt::AlignHCenter,
                         defaultAction()->iconText());
    }

private:
    QString m_iconName;
};

} // namespace

ModeRail::ModeRail(const Actions& actions) : Surface(Layer::Chrome, Qt::RightEdge) {
    QBoxLayout* column = makeColumn(this, space::tiny, {0, space::tiny, 1, space::small});
    const std::array icons{"start", "code", "cache", "learn", "chip"};
    for (std::size_t index = 0; index < icons.size(); ++index) {
        QAction* mode = actions.modes.at(index);
        auto* button = new ModeButton(mode, icons.at(index));
        column->addWidget(button);
        button->setVisible(mode->isVisible());
        connect(mode, &QAction::visibleChanged, button, [mode, button] { button->setVisible(mode->isVisible()); });
    }
    column->addStretch();

    QToolButton* themes = makeIconButton(tr("Theme"), "theme");
    connect(themes, &QToolButton::clicked, this,
            [themes, menu = actions.themeMenu] { menu->popup(themes->mapToGlobal(themes->rect().topRight())); });
    column->addWidget(themes, 0, Qt::AlignHCenter);
}

} // namespace kp::ui
