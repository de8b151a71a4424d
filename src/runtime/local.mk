libwaystone_a_SOURCES += \
	src/runtime/catalog_cache.c src/runtime/catalog_cache.h \
	src/runtime/inbox.c src/runtime/inbox.h \
	src/runtime/job_pool.c src/runtime/job_pool.h \
	src/runtime/jwt_key.c src/runtime/jwt_key.h \
	src/runtime/outbox.c src/runtime/outbox.h \
	src/runtime/periodic_job.c src/runtime/periodic_job.h \
	src/runtime/runtime.c src/runtime/runtime.h \
	src/runtime/settings.h \
	src/runtime/statistics.c src/runtime/statistics.h \
	src/runtime/world_waker.c src/runtime/world_waker.h
