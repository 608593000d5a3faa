#include "ui/playground/run_bar.h"

#include "core/compile/kernel_list.h"
#include "ui/kit/actions.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/device_chooser.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QToolButton>

namespace kp::ui {
namespace {

/// The Run menu's three live choices, as one control.
QComboBox* makeLiveChooser(const Actions& actions) {
    QComboBox* chooser = makeChooser(RunBar::tr("Live"), 5);
    chooser->addItems({RunBar::tr("Off"), RunBar::tr("Compile"), RunBar::tr("Run")});
    chooser->setToolTip(RunBar::tr("What follows each edit by itself"));
    for (int index = 0; const QAction* action : actions.liveChoices) {
        QObject::connect(action, &QAction::toggled, chooser, [chooser, own = index++](bool isChosen) {
            if (isChosen)
                chooser->setCurrentIndex(own);
        });
    }
    QObject::connect(chooser, &QComboBox::activated, chooser, [choices = actions.liveChoices](int index) {
        choices.at(static_cast<std::size_t>(index))->trigger();
    });
    return chooser;
}

} // namespace

RunBar::RunBar(Workspace& workspace, const Session& session, Machine& machine, const Actions& actions)
    : Surface(Layer::Panel, Qt::BottomEdge), m_workspace(workspace), m_session(session),
      m_title(new Label({}, TextRole::Heading)), m_subjectName(new Label({}, TextRole::Caption, Tone::Faint)),
      m_kernel(makeChooser(tr("Kernel"), 12)) {
    QPushButton* run = makePrimaryButton(actions.run->iconText(), "run");
    run->setToolTip(toolTipOf(*actions.run));
    run->setMinimumWidth(84);
    connect(run, &QPushButton::clicked, actions.run, &QAction::trigger);
    m_kernel->setPlaceholderText(tr("No kernel"));

    QBoxLayout* row = makeRow(this, space::small, {space::large, space::small, space::large, space::small + 1});
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_title->setMinimumWidth(100);
    row->addWidget(m_title->elided(Qt::ElideMiddle), 1);
    row->addWidget(makeActionButton(actions.showPtx));
    for (QComboBox* chooser : {m_kernel, makeDeviceChooser(machine, actions.manageRemotes), makeLiveChooser(actions)}) {
        row->addSpacing(space::small);
        row->addWidget(chooser == m_kernel ? m_subjectName
                                           : new Label(chooser->accessibleName(), TextRole::Caption, Tone::Faint));
        chooser->setMinimumWidth(96);
        row->addWidget(chooser);
    }
    row->addSpacing(space::large);
    QToolButton* compile = makeActionButton(actions.compile);
    row->addWidget(compile);
    connect(&workspace, &Workspace::opened, compile, [this, compile] { compile->setHidden(m_workspace.isBinary()); });
    QToolButton* stop = makeActionButton(actions.stop);
    row->addWidget(stop);
    for (QToolButton* button : {compile, stop})
        button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    for (QAction* action : {actions.debug, actions.check, actions.profile})
        row->addWidget(makeActionButton(action));
    actions.debug->setToolTip(actions.debug->toolTip() + tr(": step through the threads on the CPU simulator"));

    actions.check->setToolTip(actions.check->toolTip() + tr(": find races and other bugs on the CPU simulator"));
    actions.profile->setToolTip(actions.profile->toolTip() + tr(": count each line's work on the CPU simulator"));
    row->addWidget(run);

    connect(m_kernel, &QComboBox::activated, this, &RunBar::chooseSubject);
    connect(&workspace, &Workspace::subjectChanged, this, &RunBar::showKernels);
    connect(&workspace, &Workspace::stateChanged, this, &RunBar::showTitle);
    connect(&workspace, &Workspace::projectChanged, this, &RunBar::showKernels);
    connect(&session, &Session::compileChanged, this, &RunBar::showKernels);

    showKernels();
}

void RunBar::showTitle() {
    // A small screen has little room here, and the window's title has the ending.
    m_title->setText(pathText(m_workspace.mainFile().stem()) + (m_workspace.isModified() ? " •" : ""));
    m_title->setToolTip(plainToolTip(pathText(m_workspace.mainFile())));
}

void RunBar::showKernels() {
    QStringList names;
    if (m_session.build()) {
        for (const Kernel& kernel : m_session.build()->kernels)
            names << toQt(kernel.label());
    }
    const bool hasMain = m_workspace.hasMain();
    if (hasMain && names.isEmpty()) // The Launch form then says what its kernels lack.
        names << tr("A kernel");
    if (hasMain)
        names.prepend(tr("The program"));
    if (std::exchange(m_items, names) != names) {
        m_kernel->clear();
        m_kernel->addItems(names);
    }
    m_subjectName->setText(hasMain ? tr("Run") : tr("Kernel"));
    m_kernel->setAccessibleName(hasMain ? tr("What to run") : tr("Kernel"));
    m_kernel->setEnabled(!names.isEmpty());

    if (const Kernel* chosen = m_session.kernel(); chosen != nullptr && !m_workspace.runsProgram()) {
        m_kernel->setCurrentIndex(static_cast<int>(names.indexOf(toQt(chosen->label()))));
        m_kernel->setToolTip(plainToolTip(toQt(signatureOf(*chosen))));
    } else {
        m_kernel->setCurrentIndex(m_workspace.runsProgram() ? 0 : static_cast<int>(names.size()) - 1);
        m_kernel->setToolTip(hasMain ? tr("The whole program, from main(), or one of its kernels alone") : QString());
    }
}

void RunBar::chooseSubject(int index) {
    if (m_workspace.hasMain() && index == 0)
        m_workspace.chooseProgram();
    else
        m_workspace.chooseKernel(
            m_session.kernel() != nullptr
                ? findKernel(m_session.build()->kernels, m_kernel->itemText(index).toStdString()).name
                : "");
}

} // namespace kp::ui
