#include "ui/playground/forms/nvcc_offer.h"

#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>
#include <QPushButton>

namespace kp::ui {

NvccOffer::NvccOffer(Workspace& workspace, const Session& session, bool isInstalled) {
    setAccessibleName(tr("Needs nvcc"));
    setTone(Tone::Warning);
    const QString advice =
        isInstalled ? tr("It uses something that NVRTC lacks. nvcc takes longer over each build.")
                    : tr("It uses something that NVRTC lacks, and nvcc is not installed. It comes with the CUDA "
                         "Toolkit: put it on the PATH and start Kernelpad again.");
    QPushButton* accept = makeButton(tr("Compile with nvcc"), "compile");
    QBoxLayout* column = makeColumn(this, 6, padding(space::large, space::medium));
    column->addWidget(new Label(tr("This source needs nvcc"), TextRole::Strong));
    column->addWidget((new Label(advice, TextRole::Caption, Tone::Muted))->wrapped());
    column->addWidget(accept, 0, Qt::AlignLeft);
    accept->setVisible(isInstalled);

    const auto refresh = [this, &workspace, &session] {
        const std::optional<BuildResult>& compile = session.lastCompile();
        setVisible(compile && compile->report.needsNvcc && workspace.project().build.compiler != CompilerKind::Nvcc);
    };
    connect(&session, &Session::compileChanged, this, refresh);
    connect(&workspace, &Workspace::projectChanged, this, refresh);
    connect(accept, &QPushButton::clicked, this, [this, &workspace] {
        workspace.editProject([](Project& project) { project.build.compiler = CompilerKind::Nvcc; });
        Q_EMIT accepted();
    });
    hide();
}

} // namespace kp::ui
