/* Holding every launch in the test driver until the test lets it pass. */
#ifndef TESTS_FAULTS_GATE_H
#define TESTS_FAULTS_GATE_H

void close_gate(void);
void open_gate(void);

#endif
