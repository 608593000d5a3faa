#include "ui/playground/forms/field_list.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>
#include <QPushButton>

namespace kp::ui {
namespace {

/// A struct can have thousands of fields, and making a row for each at once would stall the window.
constexpr std::size_t rowsAtATime = 16;

QString nameOf(const FieldId& id) {
    const LaunchSetting& setting = settingOf(id.field);
    if (setting.list != nullptr)
        return toQt(id.name);
    return toQt(setting.row.shortLabel.empty() ? setting.label : setting.row.shortLabel);
}

} // namespace

FieldList::FieldList(QString prefix)
    : m_prefix(std::move(prefix)), m_mostShown(rowsAtATime), m_layout(makeColumn(this, 6)),
      m_more(makeButton(tr("Show more"))) {
    m_layout->addWidget(m_more);
    m_more->hide();
    connect(m_more, &QPushButton::clicked, this, [this] {
        m_mostShown += rowsAtATime;
        refresh();
    });
}

void FieldList::display(std::vector<FormField> fields, const fs::path& folder) {
    m_folder = folder;
    m_fields = std::move(fields);
    refresh();
}

bool FieldList::focusField(const FieldId& id) {
    const auto place = static_cast<std::size_t>(std::ranges::find(m_fields, id, &FormField::id) - m_fields.begin());
    if (place < m_fields.size() && !m_rows.contains(id)) {
        m_mostShown = place + 1;
        refresh();
    }
    const auto found = m_rows.find(id);
    if (found != m_rows.end())
        found->second.field->setFocus();
    return found != m_rows.end();
}

void FieldList::refresh() {
    std::vector<FormField> shown;
    for (const FormField& each : m_fields) {
        if (shown.size() < m_mostShown || !each.problem.empty())
            shown.push_back(each);
    }
    m_more->setHidden(shown.size() == m_fields.size());
    // A variable ends when its text is cleared, but the user may be about to type another.
    for (std::size_t index = 0; index < m_order.size(); ++index) {
        const FieldId& id = m_order[index];
        if (id.field == SetupField::Variable && m_rows[id].field->hasFocus() &&
            std::none_of(shown.begin(), shown.end(), [&](const FormField& each) { return each.id == id; }))
            shown.insert(shown.begin() + static_cast<std::ptrdiff_t>(std::min(index, shown.size())), {.id = id});
    }
    if (!std::equal(shown.begin(), shown.end(), m_order.begin(), m_order.end(),
                    [](const FormField& field, const FieldId& id) { return field.id == id; }))
        arrange(shown);

    for (const FormField& each : shown) {
        const auto& [row, field] = m_rows[each.id];
        QStringList choices;
        std::transform(each.choices.begin(), each.choices.end(), std::back_inserter(choices), toQt);
        row->setType(each.id.field == SetupField::Variable ? tr("variable") : toQt(each.type));
        row->setProblem(toQt(each.problem));
        field->setTyped(toQt(each.typed));
        field->setGuess(each.typed.empty() ? toQt(each.guess) : QString(),
                        each.origin == FieldOrigin::Source ? tr("the source") : QString());
        row->setTag(each.origin ? toQt(kp::nameOf(*each.origin)) : QString(),
                    each.origin == FieldOrigin::Guess ? Tone::Warning : Tone::Faint);
        field->setHint(toQt(each.value));
        field->setProblem(toQt(each.problem));
        field->setChoices(choices);
        if (!each.blankMeaning.empty())
            field->setBlankMeaning(toQt(each.blankMeaning));
        if (each.takesFile)
            field->offerFiles(m_folder);
    }
}

FieldList::Row FieldList::makeFieldRow(const FieldId& id) {
    auto* field = new ExpressionField(m_prefix + nameOf(id));
    if (id.name.empty())
        field->setBlankMeaning(tr("none"));
    connect(field, &QLineEdit::textEdited, this, [this, id](const QString& text) { Q_EMIT edited(id, text); });
    if (id.field == SetupField::Variable)
        connect(field, &QLineEdit::editingFinished, this, &FieldList::refresh, Qt::QueuedConnection);
    return {new FormRow(nameOf(id), field), field};
}

void FieldList::arrange(std::span<const FormField> shown) {
    std::map<FieldId, Row> former = std::exchange(m_rows, {});
    m_order.clear();
    m_layout->setEnabled(false); // Showing each row would lay out all the others again.
    QWidget* previous = m_more;
    for (const FormField& each : shown) {
        auto kept = former.extract(each.id);
        const Row row = kept ? kept.mapped() : makeFieldRow(each.id);
        m_layout->removeWidget(row.row);
        m_layout->insertWidget(static_cast<int>(m_order.size()), row.row);
        row.row->show();
        // New widgets join the end of the window's tab order; the button anchors them here.
        setTabOrder(std::exchange(previous, row.field), row.field);
        m_rows[each.id] = row;
        m_order.push_back(each.id);
    }
    if (previous != m_more)
        setTabOrder(previous, m_more);
    m_layout->setEnabled(true); // Before any row is deleted, which a disabled layout would not notice.
    m_layout->invalidate();
    for (const auto& [id, row] : former)
        delete row.row;
}

} // namespace kp::ui
