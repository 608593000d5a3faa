#include "tests/gpu/either_device_test.h"

#include "either_device_test.moc"
