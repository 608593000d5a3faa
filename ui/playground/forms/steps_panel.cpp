#include "ui/playground/forms/steps_panel.h"

#include "core/base/text.h"
#include "core/setup/argument_slots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/field_list.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QToolButton>

namespace kp::ui {

StepsPanel::StepsPanel(Workspace& workspace, const Session& session)
    : SetupPanel(workspace, session), m_first(new Label({}, TextRole::Code)), m_later(makeColumn(nullptr, 6)),
      m_add(makeButton(tr("Add a step"), "plus")), m_summary(new Label({}, TextRole::Caption, Tone::Faint)) {
    column().addWidget(makeSectionTitle(tr("Step 1")));
    column().addWidget(m_first->elided());
    m_repetition = addFields();
    column().addLayout(m_later);
    column().addSpacing(space::tiny);
    column().addWidget(m_add, 0, Qt::AlignLeft);
    addSection(tr("All steps"), tr("A blank parameter takes the earlier buffer or value of its name. Expressions can "
                                   "use turn, which counts a step's launches, and cycle."));
    m_cycles = addFields();
    column().addWidget(m_summary->wrapped());
    connect(m_add, &QPushButton::clicked, this, &StepsPanel::addStep);
}

void StepsPanel::display(LaunchForm form) {
    m_first->setText(toQt(session().kernel()->label()));
    m_repetition->display(std::move(form.repetition));
    m_cycles->display(std::move(form.cycles));
    m_summary->setText(form.launchCount > 0 ? tr("%1 in all").arg(toQt(counted(form.launchCount, "launch", "launches")))
                                            : QString());
    for (; m_steps.size() > form.steps.size(); m_steps.pop_back()) {
        m_steps.back().widget->hide();
        m_steps.back().widget->deleteLater();
    }
    QStringList kernels;
    for (const Kernel& kernel : session().build()->kernels)
        kernels << toQt(kernel.name);
    for (std::size_t index = 0; index < form.steps.size(); ++index) {
        if (index == m_steps.size())
            m_steps.push_back(makeStep(index));
        const Step& step = m_steps[index];
        const QString kernel = toQt(form.steps[index].kernel);
        step.kernel->clear();
        step.kernel->addItems(kernels.contains(kernel) ? kernels : kernels + QStringList{kernel});
        step.kernel->setCurrentText(kernel);
        step.problem->setText(toQt(form.steps[index].problem));
        step.problem->setHidden(step.problem->text().isEmpty());
        step.fields->display(std::move(form.steps[index].fields), workspace().project().folder);
    }
}

StepsPanel::Step StepsPanel::makeStep(std::size_t index) {
    const QString title = tr("Step %1").arg(index + 2);
    const Step step{new QWidget, makeChooser(tr("%1 kernel").arg(title), 8),
                    new Label({}, TextRole::Caption, Tone::Danger), new FieldList(title + ' ')};
    QToolButton* remove = makeIconButton(tr("Remove step %1").arg(index + 2), "trash");
    QBoxLayout* heading = makeRow(nullptr);
    heading->addWidget(makeSectionTitle(title), 1);
    heading->addWidget(remove, 0, Qt::AlignBottom);
    QBoxLayout* rows = makeColumn(step.widget, 6);
    rows->addLayout(heading);
    rows->addWidget(new FormRow(tr("Kernel"), step.kernel));
    rows->addWidget(step.fields);
    rows->addWidget(step.problem->wrapped());
    m_later->addWidget(step.widget);
    QWidget* previous = m_add;
    for (QWidget* each :
         std::initializer_list<QWidget*>{remove, step.kernel, step.fields->findChild<QPushButton*>(), m_add})
        setTabOrder(std::exchange(previous, each), each);

    connect(remove, &QToolButton::clicked, this, [this, index] {
        editSetup([index](LaunchSetup& setup) {
            setup.steps.erase(setup.steps.begin() + static_cast<std::ptrdiff_t>(index));
        });
    });
    connect(step.kernel, &QComboBox::textActivated, this, [this, index](const QString& name) {
        editSetup([&](LaunchSetup& setup) {
            StepSetup& own = setup.steps.at(index);
            own.kernel = name.toStdString();
            const std::vector<Kernel>& kernels = session().build()->kernels;
            if (const auto kernel = std::ranges::find(kernels, own.kernel, &Kernel::name); kernel != kernels.end())
                own.arguments = withoutStaleArguments(*kernel, std::move(own.arguments));
        });
    });
    connect(step.fields, &FieldList::edited, this, [this, index](const FieldId& id, const QString& text) {
        editSetup([&](LaunchSetup& setup) { setField(setup.steps.at(index), id, text.toStdString()); });
    });
    return step;
}

/// Of the kernel that follows the last step's in the source, which is the likely one.
void StepsPanel::addStep() {
    editSetup([this](LaunchSetup& setup) {
        const std::vector<Kernel>& kernels = session().build()->kernels;
        const std::string last = setup.steps.empty() ? session().kernel()->name : setup.steps.back().kernel;
        const auto own = std::ranges::find(kernels, last, &Kernel::name);
        setup.steps.push_back({.kernel = kernels.end() - own > 1 ? std::next(own)->name : last});
    });
}

} // namespace kp::ui
