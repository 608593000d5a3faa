#include "ui/kit/widgets/banner.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QAccessible>
#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace kp::ui {

Banner::Banner(const QString& name)
    : m_icon(new IconView), m_message((new Label)->wrapped()), m_buttons(makeRow(nullptr, space::small)) {
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    QToolButton* dismiss = makeIconButton(tr("Dismiss"), "close");
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

    QBoxLayout* row = makeRow(this, space::small, {space::large, 6, space::small, 7});
    row->addWidget(m_icon);
    row->addWidget(m_message, 1);
    row->addLayout(m_buttons);
    row->addWidget(dismiss);
    hide();
}

void Banner::present(Tone tone, const QString& message, std::vector<Choice> choices) {
    m_tone = tone;
    m_icon->setIcon(statusIcon(tone));
    m_message->setText(cutShort(message, longestMessage));
    setAccessibleDescription(m_message->text());
    for (Choice& choice : choices) {
        choice.act = [this, act = choice.act] {
            hide();
            act();
        };
    }
    showChoices(*m_buttons, choices, m_message);
    show();
    update();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

QString Banner::message() const {
    return isHidden() ? QString() : m_message->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), blend(theme().content, theme().color(m_tone), 0.11F));
    painter.fillRect(0, height() - 1, width(), 1, blend(theme().content, theme().color(m_tone), 0.3F));
}

void Callout::setTone(std::optional<Tone> tone) {
    if (std::exchange(m_tone, tone) != tone)
        update();
}

void Callout::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (m_tone)
        painter.fillRect(rect(), blend(theme().panel, theme().color(*m_tone), 0.09F));
    painter.fillRect(0, height() - 1, width(), 1,
                     m_tone ? blend(theme().panel, theme().color(*m_tone), 0.3F) : theme().faintStroke);
}

} // namespace kp::ui
