#include "ui/kit/widgets/placeholder.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {

Placeholder::Placeholder(QWidget* content, const QString& icon)
    : m_usualIcon(themedIcon(icon, Tone::Faint)), m_icon(new IconView(m_usualIcon, space::huge)),
      m_title(new Label({}, TextRole::Strong, Tone::Muted)), m_advice(new Label({}, TextRole::Body, Tone::Faint)),
      m_buttons(makeRow(nullptr, space::small)), m_aside(new Label({}, TextRole::Caption, Tone::Faint)) {
    auto* note = new QWidget;
    QBoxLayout* column = makeColumn(note, space::tiny, padding(space::huge, space::small));
    column->addStretch();
    column->addWidget(m_icon, 0, Qt::AlignHCenter);
    column->addSpacing(space::tiny);
    for (Label* label : {m_title, m_advice}) {
        label->wrapped()->setAlignment(Qt::AlignHCenter);
        column->addWidget(label);
    }
    m_buttons->setAlignment(Qt::AlignHCenter);
    column->addLayout(m_buttons);
    m_aside->wrapped()->setAlignment(Qt::AlignHCenter);
    column->addWidget(m_aside);
    column->addStretch();
    addWidget(note);
    addWidget(content);
    setFocusProxy(content);
}

void Placeholder::showNote(const QString& title, const QString& advice) {
    m_title->setText(title);
    m_advice->setText(advice);
    setIcon(m_usualIcon);
    offer({});
    setAside({});
    setCurrentIndex(0);
}

void Placeholder::setIcon(const QIcon& icon) {
    m_icon->setIcon(icon);
}

void Placeholder::offer(const std::vector<Choice>& choices) {
    m_buttons->setContentsMargins(padding(0, choices.empty() ? 0 : space::small));
    showChoices(*m_buttons, choices, m_advice);
}

void Placeholder::setAside(const QString& aside) {
    m_aside->setText(aside);
    m_aside->setHidden(aside.isEmpty());
}

void Placeholder::showContent() {
    setCurrentIndex(1);
}

} // namespace kp::ui
