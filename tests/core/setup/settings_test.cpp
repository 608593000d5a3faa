#include "core/project/form/setup_edits.h"
#include "core/project/project_file.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

namespace kp::test {

/// A row of the table must be all that the project file, the forms and kpad's help need.
class SettingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachIsEditedStoredAndReadBack() {
        const Kernel kernel{.name = "k", .parameters = {{"x", Type::ofScalar(Scalar::I32, "int")}}};
        for (const LaunchSetting& setting : launchSettings()) {
            Project project = Project::forSource("/k.cu");
            setField(project, kernel, {setting.field, "x"}, "1 + 2");
            if (setting.ofStep != nullptr)
                setField(project.launches.at("k").steps.emplace_back(), {setting.field}, "3");
            const std::string text = formatProject(project, "/k.kpad");
            KP_CONTAINS(text, std::string(setting.key));
            QVERIFY2(parseProject(text, "/k.kpad").launches == project.launches, text.c_str());
        }
    }

    void eachOptionIsInTheHelp() {
        const std::string help = Sandbox().kpad({"run", "--help"}).output;
        for (const LaunchSetting& setting : launchSettings())
            KP_CONTAINS(help, std::string(setting.option.help));
    }
};

KP_TEST(SettingsTest)

} // namespace kp::test

#include "settings_test.moc"
