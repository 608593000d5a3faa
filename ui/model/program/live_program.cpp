#include "ui/model/program/live_program.h"

#include "ui/model/program/program_session.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

LiveProgram::LiveProgram(const Workspace& workspace, const Machine& machine, const LiveMode& kernels,
                         ProgramSession& program)
    : m_workspace(workspace), m_kernels(kernels), m_program(program),
      m_hasNvcc(machine.environment().toolkit.hasNvcc()) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(std::chrono::milliseconds(700)); // Longer than for a kernel, since nvcc takes seconds.
    connect(&m_pause, &QTimer::timeout, this, &LiveProgram::proceed);

    connect(&workspace, &Workspace::opened, this, [this] {
        m_runs = false;
        m_project = m_workspace.project();
        stop();
        if (m_hasNvcc)
            m_program.build();
    });
    connect(&workspace, &Workspace::subjectChanged, this, &LiveProgram::buildIfIdle);
    connect(&workspace, &Workspace::textEdited, this, &LiveProgram::noteEdit);
    connect(&workspace, &Workspace::projectChanged, this, [this] {
        if (!runsProgramAlike(std::exchange(m_project, m_workspace.project()), m_workspace.project()))
            noteEdit();
    });
    connect(&machine, &Machine::stoppingWorkers, this, &LiveProgram::stop);
    // Queued, because the session says that it is idle before it has told the views its outcome.
    connect(&program, &ProgramSession::activityChanged, this, &LiveProgram::proceed, Qt::QueuedConnection);
}

LiveChoice LiveProgram::choice() const {
    return m_runs ? LiveChoice::Run : std::min(m_kernels.choice(), LiveChoice::Compile);
}

void LiveProgram::setRuns(bool runs) {
    if (std::exchange(m_runs, runs) == runs)
        return;
    if (m_program.isLive())
        m_program.stop();
    if (runs)
        noteEdit();
}

void LiveProgram::stop() {
    m_pause.stop();
    m_isDue = false;
}

void LiveProgram::buildIfIdle() {
    if (m_hasNvcc && m_program.activity() == ProgramActivity::Idle && !m_isDue && !m_kernels.unconfirmedOption())
        m_program.build();
}

void LiveProgram::noteEdit() {
    m_isDue = m_hasNvcc && choice() != LiveChoice::Off;
    m_pause.start();
}

void LiveProgram::proceed() {
    if (!m_isDue || m_pause.isActive())
        return;
    // What the user started goes on, even if it waits for input.
    if (m_program.activity() != ProgramActivity::Idle && !m_program.isLive() && !m_program.isBuildAlone())
        return;
    m_isDue = false;
    if (m_kernels.unconfirmedOption())
        return;
    m_runs ? m_program.runLive() : m_program.buildDraft();
}

} // namespace kp::ui
