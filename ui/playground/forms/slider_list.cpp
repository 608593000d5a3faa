#include "ui/playground/forms/slider_list.h"

#include "core/base/text.h"
#include "core/tune/search_space.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QSlider>
#include <QToolButton>
#include <cmath>

namespace kp::ui {

SliderList::SliderList()
    : m_column(makeColumn(this, 6)), m_adder(makeChooser(tr("Add slider"), 8)),
      m_adderRow(new FormRow(tr("Add slider"), m_adder)) {
    m_column->addWidget(m_adderRow);
    connect(m_adder, &QComboBox::activated, this, [this](int index) {
        if (index > 0)
            Q_EMIT edited({SetupField::Slider, m_adder->itemText(index).toStdString()},
                          m_adder->itemData(index).toString());
    });
}

void SliderList::display(const LaunchForm& form, const std::vector<NamedText>& sliders) {
    std::erase_if(m_rows, [&](const auto& each) {
        const bool isGone = findText(sliders, each.first) == nullptr;
        if (isGone) {
            each.second.row->hide();
            each.second.row->deleteLater();
        }
        return isGone;
    });
    for (const NamedText& slider : sliders) {
        if (!m_rows.contains(slider.name))
            m_rows[slider.name] = makeSliderRow(slider.name);
        Row& row = m_rows[slider.name];
        const bool isVariable =
            std::ranges::count(form.variables, FieldId{SetupField::Variable, slider.name}, &FormField::id) > 0;
        const bool isArgument =
            std::ranges::count(form.arguments, FieldId{SetupField::Argument, slider.name}, &FormField::id) > 0;
        row.target = {isArgument && !isVariable ? SetupField::Argument : SetupField::Variable, slider.name};
        fill(row, slider.text, findText(form.values, slider.name));
    }
    if (form.launchCount == 0) // A field is wrong, so the values are unknown.
        return;
    m_adder->clear();
    m_adder->addItem(tr("For…"));
    for (const NamedText& value : form.values) {
        const auto number = numberIn(value.text);
        const auto argument =
            std::ranges::find(form.arguments, FieldId{SetupField::Argument, value.name}, &FormField::id);
        const auto variable =
            std::ranges::find(form.variables, FieldId{SetupField::Variable, value.name}, &FormField::id);
        const bool isReal = argument != form.arguments.end()
                                ? argument->isReal
                                : variable != form.variables.end() && contains(variable->guess, ".");
        if (number && std::isfinite(number->toDouble()) && !m_rows.contains(value.name))
            m_adder->addItem(toQt(value.name),
                             toQt(SliderRange::around(number->toDouble(), number->isInteger() && !isReal)));
    }
    m_adderRow->setVisible(m_adder->count() > 1);
}

SliderList::Row SliderList::makeSliderRow(const std::string& name) {
    Row row{.slider = new QSlider(Qt::Horizontal),
            .rangeField = new ExpressionField(tr("Range of %1").arg(toQt(name)))};
    row.slider->setAccessibleName(tr("Slider for %1").arg(toQt(name)));
    row.slider->setFocusPolicy(Qt::StrongFocus);
    row.rangeField->setBlankMeaning(tr("low, high, step"));
    QToolButton* range = makeToggle({}, tr("Change the range of %1").arg(toQt(name)));
    range->setIcon(themedIcon("edit", Tone::Faint));
    QToolButton* remove = makeIconButton(tr("Remove the slider for %1").arg(toQt(name)), "trash");
    auto* settings = new QWidget;
    QBoxLayout* second = makeRow(settings, 2);
    second->addWidget(row.rangeField, 1);
    second->addWidget(remove);
    auto* controls = new QWidget;
    QBoxLayout* first = makeRow(nullptr, 2);
    first->addWidget(row.slider, 1);
    first->addWidget(range);
    QBoxLayout* column = makeColumn(controls, 2);
    column->addLayout(first);
    column->addWidget(settings);
    settings->hide();
    row.row = new FormRow(toQt(name), controls);
    m_column->insertWidget(m_column->count() - 1, row.row);
    QWidget* previous = m_adder->previousInFocusChain();
    for (QWidget* each : std::initializer_list<QWidget*>{m_adder, row.slider, range, row.rangeField, remove})
        setTabOrder(std::exchange(previous, each), each);

    const FieldId id{SetupField::Slider, name};
    connect(range, &QToolButton::toggled, settings, &QWidget::setVisible);
    connect(remove, &QToolButton::clicked, this, [this, id] { Q_EMIT edited(id, {}); });
    connect(row.rangeField, &QLineEdit::textEdited, this, [this, id](const QString& text) {
        if (!text.trimmed().isEmpty())
            Q_EMIT edited(id, text);
    });
    connect(row.slider, &QSlider::valueChanged, this, [this, name](int position) {
        if (const auto own = m_rows.find(name); own != m_rows.end())
            Q_EMIT slid(FieldId(own->second.target), toQt(own->second.range.textAt(position)));
    });
    return row;
}

void SliderList::fill(Row& row, const std::string& range, const std::string* value) {
    const QSignalBlocker quiet(row.slider);
    QString problem;
    try {
        row.range = SliderRange::parse(range);
        row.slider->setRange(0, row.range.steps);
        row.slider->setPageStep(std::max(1, row.range.steps / 10));
        if (const auto number = value != nullptr ? numberIn(*value) : std::nullopt;
            number && !row.slider->isSliderDown() && std::isfinite(number->toDouble()))
            row.slider->setValue(row.range.positionOf(number->toDouble()));
    } catch (const Error& mistake) {
        problem = mistake.what();
    }
    row.slider->setEnabled(problem.isEmpty());
    row.rangeField->setTyped(toQt(range));
    row.rangeField->setProblem(problem);
    row.row->setProblem(problem);
    row.row->setType(value != nullptr ? toQt(*value) : "…");
}

} // namespace kp::ui
