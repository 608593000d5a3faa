#include "ui/playground/gpu_model_chooser.h"

#include "core/predict/gpu_profile.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/model/workspace/settings.h"

#include <QComboBox>

namespace kp::ui {

QComboBox* makeGpuModelChooser(const QString& name, SettingsStore& settings) {
    QComboBox* chooser = makeChooser(name, 10);
    for (const GpuModel& model : gpuModels())
        chooser->addItem(toQt(model.name), chooser->count() == 0 ? QString() : toQt(model.id));
    chooser->addItem(QComboBox::tr("A measured profile…"));
    const auto show = [chooser, &settings] {
        const std::string& chosen = settings.values().gpuModel;
        if (namesGpuProfile(chosen) && chooser->findData(toQt(chosen)) < 0)
            chooser->insertItem(chooser->count() - 1, pathText(fs::path(chosen).stem()), toQt(chosen));
        chooser->setCurrentIndex(std::max(0, chooser->findData(toQt(chosen))));
    };
    QObject::connect(&settings, &SettingsStore::changed, chooser, show);
    QObject::connect(chooser, &QComboBox::activated, chooser, [chooser, &settings, show](int index) {
        std::string chosen = chooser->itemData(index).toString().toStdString();
        if (index == chooser->count() - 1)
            chosen = chooseFileToOpen(chooser, {}, {QComboBox::tr("GPU profile"), {"json"}})
                         .value_or(settings.values().gpuModel);
        settings.update([&](Settings& values) { values.gpuModel = chosen; });
        show();
    });
    show();
    return chooser;
}

} // namespace kp::ui
