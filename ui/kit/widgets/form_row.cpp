#include "ui/kit/widgets/form_row.h"

#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {

FormRow::FormRow(const QString& name, QWidget* control)
    : m_name(new Label(name, TextRole::Body, Tone::Muted)), m_tag(new Label({}, TextRole::Caption, Tone::Faint)),
      m_type(new Label({}, TextRole::SmallCode, Tone::Faint)),
      m_problem(new Label({}, TextRole::Caption, Tone::Danger)) {
    constexpr int nameWidth = 124;
    auto* names = new QWidget;
    names->setFixedWidth(nameWidth);
    QBoxLayout* notes = makeRow(nullptr, space::tiny);
    notes->addWidget(m_type->elided(Qt::ElideLeft), 1);
    notes->addWidget(m_tag);
    QBoxLayout* lines = makeColumn(names);
    lines->addWidget(m_name->elided(Qt::ElideLeft));
    lines->addLayout(notes);
    QBoxLayout* row = makeRow(nullptr, space::small);
    row->addWidget(names);
    row->addWidget(control, 1);
    QBoxLayout* column = makeColumn(this, space::tiny);
    column->addLayout(row);
    column->addWidget(m_problem->wrapped());
    m_tag->hide();
    m_type->hide();
    m_problem->hide();
}

void FormRow::setType(const QString& type) {
    if (m_type->text() == type)
        return;
    m_name->setFont(fontFor(TextRole::Code));
    m_name->setTone(Tone::Normal);
    m_type->setText(type);
    m_type->show();
}

void FormRow::setTag(const QString& tag, Tone tone) {
    m_tag->setText(tag);
    m_tag->setTone(tone);
    m_tag->setHidden(tag.isEmpty());
}

void FormRow::setProblem(const QString& problem) {
    m_problem->setText(problem);
    m_problem->setHidden(problem.isEmpty());
}

Label* makeSectionTitle(const QString& title) {
    auto* label = new Label(title, TextRole::Section, Tone::Faint);
    label->setContentsMargins(0, space::small, 0, 2);
    return label;
}

} // namespace kp::ui
