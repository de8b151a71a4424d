# A program a module. Each links the runner, which calls its add_tests.
check_LIBRARIES = libunit.a
libunit_a_SOURCES = tests/unit/unit.c tests/unit/unit.h
AM_CPPFLAGS += -I$(srcdir)/tests $(CHECK_CFLAGS)
UNIT_LIBS = libunit.a $(LDADD) $(CHECK_LIBS)
UNIT_TESTS =
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)

UNIT_TESTS += tests/unit/base_test
tests_unit_base_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/framing_test
tests_unit_framing_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/send_ring_test
tests_unit_send_ring_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/path_test
tests_unit_path_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/landscape_test tests/unit/sight_test
tests_unit_landscape_test_SOURCES = tests/unit/landscape_test.c tests/unit/landscape_model.c tests/unit/landscape_model.h
tests_unit_landscape_test_LDADD = $(UNIT_LIBS)
tests_unit_sight_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/stream_codec_test tests/unit/stream_rules_test tests/unit/stream_set_test
AM_CPPFLAGS += -DVECTORS='"$(srcdir)/tests/vectors"'
libunit_a_SOURCES += \
	tests/unit/stream_decoder.c tests/unit/stream_decoder.h \
	tests/unit/stream_rig.c tests/unit/stream_rig.h
tests_unit_stream_codec_test_LDADD = $(UNIT_LIBS)
tests_unit_stream_rules_test_LDADD = $(UNIT_LIBS)
tests_unit_stream_set_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/import_test
tests_unit_import_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/motion_test tests/unit/sim_test
tests_unit_motion_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_test_LDADD = $(UNIT_LIBS)

libunit_a_SOURCES += tests/unit/feed_rig.c tests/unit/feed_rig.h

UNIT_TESTS += tests/unit/feed_test
tests_unit_feed_test_LDADD = $(UNIT_LIBS)

libunit_a_SOURCES += tests/unit/sim_rig.c tests/unit/sim_rig.h tests/unit/sim_watcher.c tests/unit/sim_watcher.h
UNIT_TESTS += \
	tests/unit/sim_actions_test tests/unit/sim_changing_world_test tests/unit/sim_commits_test \
	tests/unit/sim_planner_test tests/unit/sim_privacy_test tests/unit/sim_speed_test tests/unit/sim_terrain_test
tests_unit_sim_actions_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_changing_world_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_commits_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_planner_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_privacy_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_speed_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_terrain_test_LDADD = $(UNIT_LIBS)

UNIT_TESTS += tests/unit/sim_bodies_test tests/unit/sim_npc_test
tests_unit_sim_bodies_test_LDADD = $(UNIT_LIBS)
tests_unit_sim_npc_test_LDADD = $(UNIT_LIBS)
