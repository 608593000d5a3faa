#include "core/base/log.h"
#include "core/base/private_folders.h"
#include "core/base/this_process.h"
#include "core/base/user_folders.h"
#include "ui/kit/qt_text.h"
#include "ui/model/workspace/settings.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QProcess>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Kernelpad");
    QApplication::setApplicationVersion(KERNELPAD_VERSION);
    QApplication::setDesktopFileName("org.kernelpad.Kernelpad");

    QCommandLineParser arguments;
    arguments.setApplicationDescription("Edit, run and time CUDA kernels.");
    arguments.addHelpOption();
    arguments.addVersionOption();
    arguments.addPositionalArgument("FILE", "A .cu source, a .kpad project, or a CUBIN, PTX or fatbin to inspect.",
                                    "[FILE]");
    arguments.process(application);

    // A prompt of ssh must come as a dialog, and not on a terminal that nobody watches.
    if (!qEnvironmentVariableIsSet("SSH_ASKPASS_REQUIRE"))
        qputenv("SSH_ASKPASS_REQUIRE", "force");
    kp::surviveFileSizeLimit();
    kp::keepOwnFoldersPrivate();
    kp::log::writeTo(kp::stateFolder() / "kernelpad.log");
    kp::ui::SettingsStore settings(kp::configFolder() / "settings.json");
    kp::ui::applyTheme(settings.values().theme);

    kp::ui::MainWindow window(kp::Environment::detect(), settings, kp::stateFolder() / "recovery");
    if (!arguments.positionalArguments().isEmpty())
        window.open(kp::ui::toPath(arguments.positionalArguments().constFirst()));
    window.show();
    const int status = QApplication::exec();
    if (window.wantsRestart())
        QProcess::startDetached(QApplication::applicationFilePath(), arguments.positionalArguments());
    return status;
}
