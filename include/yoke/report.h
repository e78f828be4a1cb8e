#ifndef YOKE_REPORT_H
#define YOKE_REPORT_H
#endif
